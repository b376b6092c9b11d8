-- answers counts the answers that the owner was given.
alter table conversation add column answers bigint default 0 not null;
create index conversation_by_owner on conversation (owner);
create index conversation_by_lease on conversation (lease_id);

-- request_key is the Idempotency-Key of the message's exchange.
-- ending is JSON, on an exchange's last message: its failure, if any, and its usage.
alter table message add column request_key varchar(255);
alter table message add column ending varchar;
create index message_by_key on message (conversation_id, request_key);

-- The same order in the same scope is a retry. Older orders have no scope, and never match.
alter table work_order add column retry_scope varchar(100);
create unique index work_order_once on work_order (retry_scope, equipment_id, summary, priority);

create table equipment_stop (
  id bigint generated always as identity primary key,
  equipment_id varchar(20) not null,
  stopped_by varchar(100) not null
);
