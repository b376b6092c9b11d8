-- Two questions that failed and one that was answered. The first release stored no ending.
insert into conversation (id, owner) values ('old-failed', 'viewer');
insert into message (conversation_id, body) values
  ('old-failed', '{"role":"user","content":"hello"}'),
  ('old-failed', '{"role":"user","content":"alarms"}'),
  ('old-failed', '{"role":"assistant","stopReason":"toolUse","content":[{"type":"toolCall","id":"call_0","name":"list_alarms","arguments":{}}],"usage":{"input":300,"output":30,"cacheRead":0,"cacheWrite":0}}'),
  ('old-failed', '{"role":"toolResult","toolCallId":"call_0","toolName":"list_alarms","isError":true,"content":[{"type":"text","text":"OUTCOME_UNKNOWN"}]}'),
  ('old-failed', '{"role":"user","content":"hello"}'),
  ('old-failed', '{"role":"assistant","stopReason":"stop","content":[{"type":"text","text":"Hello."}],"usage":{"input":200,"output":20,"cacheRead":100,"cacheWrite":0}}');
-- A request that failed before it stored a message.
insert into conversation (id, owner) values ('old-empty', 'viewer');

-- The rows that the first release writes for one question.
insert into conversation (id, owner, lease_until) values ('old', 'engineer', current_timestamp);
insert into message (conversation_id, body) values
  ('old', '{"role":"user","content":"Create a work order for P-101: check the bearing"}'),
  ('old', '{"role":"assistant","stopReason":"toolUse","content":[{"type":"toolCall","id":"call_0","name":"create_work_order","arguments":{"equipmentId":"P-101","priority":2,"summary":"check the bearing"}}],"usage":{"input":300,"output":48,"cacheRead":0,"cacheWrite":0}}'),
  ('old', '{"role":"toolResult","toolCallId":"call_0","toolName":"create_work_order","isError":false,"content":[{"type":"text","text":"{\"workOrderId\":\"WO-1\",\"equipmentId\":\"P-101\"}"}]}'),
  ('old', '{"role":"assistant","stopReason":"stop","content":[{"type":"text","text":"[Offline demo model] Created WO-1 for P-101."}],"usage":{"input":410,"output":30,"cacheRead":0,"cacheWrite":0}}');
insert into tool_audit (conversation_id, username, tool_call, outcome) values
  ('old', 'engineer', '{"arguments":{"equipmentId":"P-101","priority":2,"summary":"check the bearing"},"id":"call_0","name":"create_work_order"}', 'OK');
-- It could make the same order twice.
insert into work_order (equipment_id, summary, priority, created_by) values
  ('P-101', 'check the bearing', 2, 'engineer'),
  ('P-101', 'check the bearing', 2, 'engineer');
