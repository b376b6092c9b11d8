// Remembers the requests that got no reply, and finds their effects in a stored conversation.
// A request is a question, { text, key }, or a decision, { approvalId, decision }.
import { randomId } from './address.js';
import { changesAmong } from './explain.js';
import { callsOf, getLastTurn, getTurnFrom } from './messages.js';

export const unansweredRequests = new Set();

export const hasArrived = ({ key, approvalId, decision }, conversation) =>
  decision ? conversation.approvalId !== approvalId : conversation.messages.some((message) => message.requestKey === key);

// A question keeps its Idempotency-Key until it is known to have arrived, so the server does not answer it twice.
export const createQuestion = (text, conversation) =>
  [...unansweredRequests].find((request) => request.text === text && !hasArrived(request, conversation)) ?? { text, key: randomId() };

const findArrivedRequests = (conversation) => [...unansweredRequests].filter((request) => hasArrived(request, conversation));

export function forgetArrivedRequests(conversation) {
  for (const request of findArrivedRequests(conversation)) unansweredRequests.delete(request);
}

// Returns the calls by which unanswered requests have changed something, or may have.
export function findUnansweredChanges(conversation) {
  const { messages } = conversation;
  const getTurn = ({ key, decision }) =>
    decision ? getLastTurn(messages) : getTurnFrom(messages, messages.findIndex((message) => message.requestKey === key));
  return changesAmong(callsOf([...new Set(findArrivedRequests(conversation).flatMap(getTurn))]));
}
