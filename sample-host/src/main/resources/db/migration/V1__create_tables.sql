create table conversation (
  id varchar(64) primary key,
  owner varchar(100) not null,
  lease_id varchar(36),
  lease_until timestamp with time zone,
  cancel_requested boolean default false not null
);

-- body is one message in conversation JSON.
create table message (
  id bigint generated always as identity primary key,
  conversation_id varchar(64) not null references conversation,
  body varchar not null
);
create index message_by_conversation on message (conversation_id, id);

-- tool_call is JSON: the call's id, name and arguments. outcome is STARTED until it is known.
create table tool_audit (
  id bigint generated always as identity primary key,
  attempted_at timestamp with time zone default current_timestamp not null,
  conversation_id varchar(64) not null,
  username varchar(100) not null,
  tool_call varchar not null,
  outcome varchar(20) not null
);

create table work_order (
  id bigint generated always as identity primary key,
  equipment_id varchar(20) not null,
  summary varchar(500) not null,
  priority integer not null,
  created_by varchar(100) not null
);
