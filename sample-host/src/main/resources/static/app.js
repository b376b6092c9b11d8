// The chat shows what the server has stored, so a reload changes nothing.
import { addressWasGiven, reloadAsCurrentUser } from './address.js';
import { callConversation, setup } from './api.js';
import { showApproval } from './approval.js';
import { openSwitchDialog } from './dialogs.js';
import { $, add, addButton } from './dom.js';
import { changesAmong, explain } from './explain.js';
import { callsOf, getLastTurn, showCalls, showMessages } from './messages.js';
import { withReply } from './replies.js';
import { createQuestion, findUnansweredChanges, forgetArrivedRequests, hasArrived, unansweredRequests } from './requests.js';

// After these problems, the same request can be sent again safely.
const RETRYABLE = ['NO_REPLY', 'STORE_FAILED', 'CONVERSATION_BUSY'];

// After these problems, the server refuses every request of this tab.
const SIGN_IN_PROBLEMS = ['USER_CHANGED', 'SIGNED_OUT'];

let stored = { messages: [] }; // The newest page of the conversation.
let earlier = { messages: [] }; // The pages before it that the user has asked for.
let sending; // The request whose reply has not come yet.
let isAhead; // Whether `stored` holds a reply that no read has confirmed yet.
let failed; // The last request and its problem, until the stored conversation shows what became of the request.
let latestAction = 0; // Lets a read see that a newer read or request has overtaken it.
let pollTimer;
let cancelTimer;

// Sending.

const ask = (text) => send(createQuestion(text, stored));

function post({ text, key, approvalId, decision }) {
  if (decision) return callConversation('POST', `/approvals/${approvalId}/${decision}`);
  return callConversation('POST', '/messages', { text }, { 'Idempotency-Key': key });
}

async function send(request) {
  forgetArrivedRequests(stored); // The user has seen their results.
  sending = request;
  failed = undefined;
  latestAction++;
  clearDraft(request);
  show();
  // `request` may repeat an unanswered request in other words, and then its key does not protect it.
  if ([...unansweredRequests].some((other) => other !== request)) await refresh();
  if (findUnansweredChanges(stored).length) failed = { request, problem: { code: 'WITHDRAWN' } };
  else await postAndRecordReply(request);
  sending = undefined;
  await refresh();
  if (failed?.request === request) restoreDraft(request);
}

async function postAndRecordReply(request) {
  const before = stored;
  refreshSoon(); // A tool's result shows as soon as it is stored.
  const { json, problem } = await post(request);
  // A problem with calls is a stored ending too, unless storing is what failed.
  const reply = json ?? (problem.toolCalls && problem.code !== 'STORE_FAILED' ? problem : undefined);
  if (reply) {
    unansweredRequests.delete(request);
    if (!hasArrived(request, before)) [stored, isAhead] = [withReply(before, request, reply), true];
  } else {
    unansweredRequests.add(request);
    failed = { request, problem };
  }
}

function restoreDraft(request) {
  if (request.text && !hasArrived(request, stored) && !findChangesAfterFailure().length) $('question').value ||= request.text;
}

function clearDraft({ text }) {
  if ($('question').value === text) $('question').value = '';
}

// Reading.

async function refresh() {
  clearTimeout(pollTimer);
  const action = ++latestAction;
  const { json, problem } = await callConversation('GET', '');
  if (action !== latestAction) return;
  if (json) {
    if (json.before !== stored.before) earlier = { messages: [], before: json.before };
    if (findUnansweredChanges(json).length > findUnansweredChanges(stored).length) unansweredRequests.forEach(clearDraft);
    stored = json;
    isAhead = false;
    settleFailedRequest();
  }
  const mayPass = RETRYABLE.includes(problem?.code);
  show(mayPass && isAhead ? undefined : problem);
  if (sending || stored.running || ((failed || isAhead) && mayPass)) refreshSoon();
}

function refreshSoon() {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(refresh, 1000);
}

const getLastCalls = () => callsOf(getLastTurn(stored.messages));

// Only a STORE_FAILED has calls here, and they may be missing from the stored conversation.
const findChangesAfterFailure = () => (failed?.problem.toolCalls ? changesAmong(failed.problem.toolCalls) : findUnansweredChanges(stored));

const isUnfinished = () => stored.messages.at(-1)?.ending?.code === 'INTERRUPTED';

const canRepeatLastQuestion = () => !stored.running && isUnfinished() && !changesAmong(getLastCalls()).length;

// Forgets a failed request once the stored conversation says more than the request's problem does.
function settleFailedRequest() {
  if (!failed || !hasArrived(failed.request, stored)) return;
  const { request, problem } = failed;
  if (request.decision && ['CONVERSATION_BUSY', 'NOT_PENDING'].includes(problem.code)) {
    failed.problem = { code: 'NOT_PENDING' };
  } else if (stored.running) {
    // While the server tries to store the end, only a STORE_FAILED may know all that the tools did.
    if (problem.code !== 'STORE_FAILED') failed.hidden = true;
  } else {
    failed = undefined;
    if (!canRepeatLastQuestion()) clearDraft(request);
  }
}

// Showing.

function show(readProblem) {
  if (setup) $('setup').textContent = `${setup.user} · ${setup.model}`;
  const messagesChanged = showAllMessages();
  const status = $('status').cloneNode();
  const busy = Boolean(sending || stored.running);
  if (sending) showSending(status);
  showNotice(status, readProblem);
  // After a failed read, `stored.running` may be out of date.
  if (sending || (stored.running && !readProblem)) add(status, 'working', 'Working on it…');
  // An unchanged status stays in place, so that its buttons keep the focus.
  const statusChanged = !status.isEqualNode($('status'));
  if (statusChanged) $('status').replaceChildren(...status.children);
  const pendingCalls = getLastCalls().filter((call) => call.outcome === 'PENDING');
  const approvalChanged = showApproval(busy ? undefined : (stored.approvalId ?? undefined), pendingCalls, send);
  setBusy(busy);
  if (messagesChanged || statusChanged || approvalChanged) scrollToNewest();
}

function showAllMessages() {
  $('earlier').hidden = !earlier.before;
  return showMessages([...earlier.messages, ...stored.messages], stored.running);
}

function showSending(parent) {
  if (sending.text && !hasArrived(sending, stored)) add(parent, 'user', sending.text);
}

function showNotice(parent, readProblem) {
  const runningCalls = stored.running ? getLastCalls() : [];
  if (SIGN_IN_PROBLEMS.includes(readProblem?.code)) showProblem(parent, readProblem, failed?.problem.toolCalls ?? runningCalls);
  else if (sending) return;
  else if (failed && !failed.hidden) showFailedRequest(parent);
  else if (readProblem?.code === 'NOT_FOUND') showEmptyConversation(parent);
  else if (readProblem) showProblem(parent, readProblem, runningCalls, refresh);
  else if (canRepeatLastQuestion()) addButton(parent, 'Try again', () => ask(getLastTurn(stored.messages)[0].text));
}

// The server knows a conversation only after its first question.
function showEmptyConversation(parent) {
  if (addressWasGiven) add(parent, 'note', 'Ask a question to start a conversation. If this address is another user’s, switch user to read it.');
}

function showFailedRequest(parent) {
  const { request, problem } = failed;
  const isStored = hasArrived(request, stored);
  const isWithdrawn = !isStored && !problem.toolCalls && findUnansweredChanges(stored).length > 0;
  if (!isStored) showCalls(parent, problem.toolCalls ?? []);
  if (isWithdrawn && request.text) add(parent, 'note', `Withdrawn: ${request.text}`);
  showProblem(parent, isWithdrawn ? { code: 'WITHDRAWN' } : problem, findChangesAfterFailure(), () => send(failed.request));
}

// Offers `retry` only if nothing is running and `calls` have changed nothing.
function showProblem(parent, problem, calls, retry) {
  const code = problem.code === 'NO_REPLY' && stored.running ? 'NO_REPLY_WHILE_RUNNING' : problem.code;
  const notice = add(parent, 'problem', explain({ ...problem, code }, calls) + ' ');
  if (code === 'USER_CHANGED') addButton(notice, 'Switch back', openSwitchDialog);
  if (['NOT_FOUND', 'INVALID_ID'].includes(code)) add(notice, '', 'New conversation', 'a').href = './';
  else if (SIGN_IN_PROBLEMS.includes(code)) addButton(notice, 'Reload', reloadAsCurrentUser);
  else if (RETRYABLE.includes(code) && !stored.running && !changesAmong(calls).length) addButton(notice, 'Try again', retry);
}

function setBusy(busy) {
  const wasBusy = !$('cancel').disabled;
  for (const button of [$('send'), ...$('suggestions').children]) button.disabled = busy || !setup;
  $('cancel').disabled = !busy;
  if (!busy) clearInterval(cancelTimer);
  if (wasBusy && !busy) $('question').focus();
}

// Scrolls to the end, but no further than the start of the newest answer.
function scrollToNewest() {
  $('chat').scrollTop = $('chat').scrollHeight;
  const top = $('messages').lastChild?.getBoundingClientRect().top - $('chat').getBoundingClientRect().top;
  if (top < 0 && !$('status').firstChild && !$('approval').firstChild) $('chat').scrollTop += top - 8;
}

// The controls.

// An answer can come between the two clicks of a double click, so the second click is dropped.
addEventListener('click', (event) => {
  if (event.detail > 1 && event.target.matches('button')) event.stopPropagation();
}, { capture: true });

for (const button of $('suggestions').children) {
  let lastClick = -Infinity;
  button.onclick = ({ timeStamp }) => {
    if (timeStamp - lastClick > 1000) ask(button.textContent);
    lastClick = timeStamp;
  };
}

$('form').onsubmit = (event) => {
  event.preventDefault();
  ask($('question').value);
};

async function cancelInvocation() {
  const { problem } = await callConversation('DELETE', '/invocation');
  if (SIGN_IN_PROBLEMS.includes(problem?.code)) show(problem);
}

// A cancel can overtake its question, so the cancel is repeated until the work has ended.
$('cancel').onclick = () => {
  clearInterval(cancelTimer);
  cancelTimer = setInterval(cancelInvocation, 1000);
  cancelInvocation();
};

$('earlier').onclick = async () => {
  const from = earlier;
  const { json, problem } = await callConversation('GET', `?before=${from.before}`);
  if (problem) return show(problem);
  if (earlier !== from) return;
  earlier = { messages: [...json.messages, ...from.messages], before: json.before };
  const distanceFromEnd = $('chat').scrollHeight - $('chat').scrollTop;
  showAllMessages();
  $('chat').scrollTop = $('chat').scrollHeight - distanceFromEnd;
};

refresh();
