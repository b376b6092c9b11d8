-- The tables of FactCodeAssistant on MariaDB and MySQL, format 1. Times are epoch milliseconds.
-- Identifiers are UTF-8 in varbinary, because the collations that both servers have ignore
-- trailing spaces.

create table if not exists factcode_conversation (
  conversation_key bigint auto_increment primary key,
  owner varbinary(765) not null,
  conversation_id varbinary(765) not null,
  turn_count integer not null,
  updated_at bigint not null,
  lease_expires_at bigint,
  cancel_requested boolean default false not null,
  constraint factcode_conversation_by_owner unique (owner, conversation_id)
) engine = InnoDB row_format = dynamic default character set = utf8mb4;

create table if not exists factcode_turn (
  conversation_key bigint not null,
  turn_number integer not null,
  started_at bigint not null,
  idempotency_key varbinary(765),
  model_provider varbinary(765) not null,
  model_id varbinary(765) not null,
  approval_id varbinary(765),
  input_tokens bigint default 0 not null,
  output_tokens bigint default 0 not null,
  cache_read_tokens bigint default 0 not null,
  cache_write_tokens bigint default 0 not null,
  outcome longtext,
  primary key (conversation_key, turn_number),
  constraint factcode_turn_by_idempotency_key unique (conversation_key, idempotency_key),
  constraint factcode_turn_conversation foreign key (conversation_key)
    references factcode_conversation (conversation_key) on delete cascade
) engine = InnoDB row_format = dynamic default character set = utf8mb4;

create table if not exists factcode_message (
  conversation_key bigint not null,
  turn_number integer not null,
  message_index integer not null,
  body longtext not null,
  primary key (conversation_key, turn_number, message_index),
  constraint factcode_message_turn foreign key (conversation_key, turn_number)
    references factcode_turn (conversation_key, turn_number) on delete cascade
) engine = InnoDB row_format = dynamic default character set = utf8mb4;
