-- stored_at is null for the messages that were stored before this migration.
alter table message add column stored_at timestamp with time zone;
alter table message alter column stored_at set default current_timestamp;

-- A code from a ToolError can be longer than the codes of the sample's own tools.
alter table tool_audit alter column outcome set data type varchar(100);
