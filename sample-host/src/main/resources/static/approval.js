// The box in which the user approves or denies the calls that wait.
import { $, add, addButton } from './dom.js';
import { describeAction } from './explain.js';

// A box can replace another between two taps. So its buttons are disabled until it has been shown for this long without a tap.
const ENABLE_DELAY_MILLIS = 1500;

let shownApprovalId;

// Shows no box if `approvalId` is undefined. Returns whether the box has changed.
export function showApproval(approvalId, calls, sendDecision) {
  if (approvalId === shownApprovalId) return false;
  shownApprovalId = approvalId;
  $('approval').replaceChildren();
  if (approvalId === undefined) return true;
  const box = add($('approval'), 'approval');
  for (const call of calls) showAction(box, call);
  add(box, '', 'This happens only if you approve. A new question denies it.');
  const buttons = Object.assign(add(box, '', '', 'fieldset'), { disabled: true });
  addButton(buttons, 'Approve', () => sendDecision({ approvalId, decision: 'approve' }), 'primary');
  addButton(buttons, 'Deny', () => sendDecision({ approvalId, decision: 'deny' }));
  enableAfterDelay(box, buttons);
  return true;
}

function showAction(parent, call) {
  add(parent, 'action', describeAction(call));
  const list = add(parent, '', '', 'dl');
  for (const [name, value] of Object.entries(call.arguments)) {
    add(list, '', name, 'dt');
    add(list, '', typeof value === 'string' ? value : JSON.stringify(value), 'dd');
  }
}

function enableAfterDelay(box, buttons) {
  let timer;
  const restartTimer = () => {
    clearTimeout(timer);
    timer = setTimeout(() => (buttons.disabled = false), ENABLE_DELAY_MILLIS);
  };
  box.onpointerdown = restartTimer;
  restartTimer();
}
