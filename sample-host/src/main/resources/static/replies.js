// Adds the reply to a question or a decision to the conversation, as the server has stored it.
// The page can then show the reply even if it cannot read the conversation.

// `reply` is an answer, or the problem of an invocation that failed.
export function withReply(conversation, request, reply) {
  const { text = '', stopReason, toolCalls, approvalId, code, transportFailure, usage, withheldMessages } = reply;
  const before = request.decision
    ? conversation.messages.map(withoutPendingCalls) // The reply has these calls, with their results.
    : [...conversation.messages.map(denyPendingCalls), { role: 'user', text: request.text, requestKey: request.key, toolCalls: [] }];
  const calls = { role: 'assistant', toolCalls };
  const answer = { role: 'assistant', text, stopReason, toolCalls: [], ending: { code, transportFailure, usage, withheldMessages } };
  return { ...conversation, messages: [...before, calls, answer], approvalId, running: false };
}

const denyPendingCalls = (message) => ({
  ...message,
  toolCalls: message.toolCalls.map((call) => (call.outcome === 'PENDING' ? { ...call, outcome: 'DENIED' } : call)),
});

const withoutPendingCalls = (message) => ({ ...message, toolCalls: message.toolCalls.filter((call) => call.outcome !== 'PENDING') });
