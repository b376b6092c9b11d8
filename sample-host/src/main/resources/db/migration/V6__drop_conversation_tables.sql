-- V5 is the class V5__CopyConversations.

-- The turns whose answer reached the owner with no failure. The highest turn_number is the retry scope.
create table successful_turn (
  owner varchar(100) not null,
  conversation_id varchar(64) not null,
  turn_number bigint not null
);
create index successful_turn_by_conversation on successful_turn (owner, conversation_id, turn_number);

-- answers is the current retry scope, and is lower than the number of any later turn.
insert into successful_turn (owner, conversation_id, turn_number) select owner, id, answers from conversation;

-- Two users can have the same conversation id, and so the same retry scope.
drop index work_order_once;
create unique index work_order_once on work_order (retry_scope, equipment_id, summary, priority, created_by);

drop table message;
drop table conversation;
