// Draws the stored messages.
import { setup } from './api.js';
import { $, add } from './dom.js';
import { explain } from './explain.js';

// Returns the messages from the last question up to and including the one at `index`.
function turnUpTo(messages, index) {
  const question = messages.findLastIndex((message, i) => i <= index && message.role === 'user');
  return messages.slice(Math.max(question, 0), index + 1);
}

// Returns the messages from the question at `index` up to the next question.
export function getTurnFrom(messages, index) {
  const nextQuestion = messages.findIndex((message, i) => i > index && message.role === 'user');
  return messages.slice(index, nextQuestion < 0 ? undefined : nextQuestion);
}

export const getLastTurn = (messages) => turnUpTo(messages, messages.length - 1);

export const callsOf = (turn) => turn.flatMap((message) => message.toolCalls);

// Redraws from the first message that has changed, and returns whether any has.
export function showMessages(messages, conversationIsRunning) {
  const shown = $('messages').children;
  const firstWithheld = messages.findIndex((message) => message.ending?.withheldMessages);
  let changed = false;
  messages.forEach((message, i) => {
    // An invocation is stored as INTERRUPTED until it ends.
    const running = conversationIsRunning && i === messages.length - 1 && message.ending?.code === 'INTERRUPTED';
    const source = JSON.stringify([message, running, i === firstWithheld]);
    if (shown[i]?.source === source) return;
    while (shown[i]) shown[i].remove();
    const element = add($('messages'), 'message');
    element.source = source;
    showText(element, message);
    showCalls(element, message.toolCalls, running);
    if (i === firstWithheld) showWithheld(element, message.ending.withheldMessages);
    if (message.ending && !running) showEnding(element, message.ending, callsOf(turnUpTo(messages, i)));
    changed = true;
  });
  while (shown[messages.length]) shown[messages.length].remove();
  return changed;
}

function showText(parent, { role, text, html, stopReason }) {
  if (role === 'user') {
    add(parent, 'user', text);
  } else if (text) {
    if (html === undefined) return add(parent, 'assistant plain', text); // The stored copy will replace this one.
    // This is the page's only use of innerHTML. The server has removed raw HTML, images and unsafe links.
    const answer = add(parent, 'assistant');
    answer.innerHTML = html;
    for (const link of answer.querySelectorAll('a')) Object.assign(link, { target: '_blank', rel: 'noreferrer' });
  }
  if (stopReason === 'length') add(parent, 'cut-off', 'Cut off: the model reached its output limit.');
}

export function showCalls(parent, calls, running) {
  for (const call of calls) {
    const outcome = running && call.outcome === 'OUTCOME_UNKNOWN' ? 'RUNNING' : call.outcome;
    const details = add(parent, 'call', '', 'details');
    const summary = add(details, '', `${call.name} ${JSON.stringify(call.arguments)}`, 'summary');
    add(summary, 'outcome', outcome, 'span').dataset.outcome = outcome;
    add(details, '', call.result);
  }
}

function showWithheld(parent, messages) {
  const count = messages === 1 ? '1 message' : `${messages} messages`;
  add(parent, 'withheld', `The model did not see ${count} of this conversation, because its provider refused a request as too long or filtered it. That can apply to later answers too.`);
}

function showEnding(parent, ending, callsOfTurn) {
  const { code, usage } = ending;
  if (code) add(parent, 'problem', explain(ending, callsOfTurn));
  if (usage) {
    add(parent, 'budget', [
      `${usage.modelCalls} of ${setup.maxModelCalls} model calls`,
      `${usage.toolCalls} of ${setup.maxToolCalls} tool calls`,
      `${(usage.millis / 1000).toFixed(2)} of ${setup.timeoutMillis / 1000} s`,
      `${usage.inputTokens} tokens in, ${usage.outputTokens} out`,
    ].join(' · '));
  }
}
