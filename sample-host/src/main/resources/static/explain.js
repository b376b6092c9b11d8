// Says what a failure means to the user, and what to do next.

const TOO_MUCH = ['That took more steps than one question is allowed.', 'Ask for one thing at a time.'];
const TOO_LONG = ['That is more text than the model can take.', 'Ask something shorter, or start a new conversation.'];
const TOO_WIDE = ['The tools found more than the model can take.', 'Ask a narrower question.'];
const UNUSABLE = ['The model gave a reply that could not be used.', 'Ask again, perhaps in other words.'];
const UNKNOWN = ['Something went wrong.', 'Try again, and tell an administrator if it goes on.'];

// The cause and the advice, for each code and each kind of transport failure.
const WORDS = {
  RATE_LIMITED: ['The model has too many requests right now.', 'Wait a minute and ask again.'],
  QUOTA_EXCEEDED: ['This server has used up its quota or credit with the model’s provider.', 'Tell an administrator.'],
  UNAUTHORIZED: ['The model’s provider did not accept this server’s key.', 'Ask an administrator to check it.'],
  CONTEXT_OVERFLOW: TOO_LONG,
  CONTENT_FILTERED: ['The provider’s content filter blocked this.', 'Ask in other words.'],
  REJECTED: ['The model’s provider refused the request.', 'If it happens again, tell an administrator.'],
  UNAVAILABLE: ['The model is not available right now.', 'Ask again in a moment.'],
  TRANSPORT_FAILED: ['The model could not be reached.', 'Ask again in a moment.'],
  DEADLINE_EXCEEDED: ['The answer took too long and was stopped.', 'Ask again, or ask for less.'],
  MODEL_CALL_LIMIT: TOO_MUCH,
  TOOL_CALL_LIMIT: TOO_MUCH,
  TOKEN_LIMIT: TOO_MUCH,
  BODY_TOO_LARGE: ['That question is too long.', 'Shorten it and send it again.'],
  CONTEXT_TOO_LARGE: TOO_LONG,
  REQUEST_TOO_LARGE: TOO_WIDE,
  TOOL_RESULT_TOO_LARGE: TOO_WIDE,
  RESPONSE_TOO_LARGE: ['The answer was too long.', 'Ask for less.'],
  OUTPUT_TRUNCATED: ['The model ran out of room before it could answer.', 'Ask for less.'],
  INVALID_RESPONSE: UNUSABLE,
  EMPTY_RESPONSE: UNUSABLE,
  UNKNOWN_TOOL: UNUSABLE,
  UNSUPPORTED_MEDIA: UNUSABLE,
  CANCELLED: ['Cancelled before the answer was ready.', 'You can ask again.'],
  INTERRUPTED: ['The server stopped before it had stored an answer.', 'A tool that was just running may have acted.'],
  STORE_FAILED: ['The database did not answer.', 'Try again in a moment: nothing will be done twice.'],
  NO_REPLY: ['The server did not answer.', 'Try again in a moment: nothing will be done twice.'],
  NO_REPLY_WHILE_RUNNING: ['The server did not answer.', 'This page will show how the running request ends.'],
  WITHDRAWN: ['Your last request was withdrawn, because an earlier one had reached the server.', 'Check its result before you go on.'],
  MISSING_TEXT: ['The question was empty.', 'Type a question first.'],
  CONVERSATION_BUSY: ['This conversation was still answering.', 'Try again when it has finished.'],
  NOT_PENDING: ['That call had already been decided.', 'The first decision stands.'],
  NOT_FOUND: ['You have no conversation at this address.', 'It may be another user’s: switch user, or start a new one.'],
  INVALID_ID: ['This is not the address of a conversation.', 'Start a new one.'],
  SIGNED_OUT: ['You are not signed in.', 'Reload the page to sign in.'],
  WRONG_PASSWORD: ['That did not work.', 'Check the password.'],
  USER_CHANGED: ['Another tab has switched the user, so this tab cannot go on.', 'Switch back, or reload to go on as that user.'],
};

// The advice for these failures is not to ask again, so it also holds after a tool has changed something.
const NEED_AN_ADMINISTRATOR = ['QUOTA_EXCEEDED', 'UNAUTHORIZED'];

// Any tool that is not listed here is taken to change something.
const READ_ONLY_TOOLS = ['list_alarms', 'get_equipment_status'];
const UNCERTAIN_OUTCOMES = ['OUTCOME_UNKNOWN', 'TIMEOUT', 'TOOL_FAILED', 'TOOL_RESULT_TOO_LARGE', 'INVALID_TOOL_RESULT'];

// Returns the calls that have changed something, or may have.
export const changesAmong = (calls = []) =>
  calls.filter(({ name, outcome }) => !READ_ONLY_TOOLS.includes(name) && ['OK', ...UNCERTAIN_OUTCOMES].includes(outcome));

function describeChange({ name, arguments: { equipmentId }, outcome, result }) {
  const done = outcome === 'OK';
  switch (name) {
    case 'create_work_order':
      return done
        ? `Work order ${JSON.parse(result).workOrderId} was created for ${equipmentId}.`
        : `A work order may have been created for ${equipmentId}.`;
    case 'stop_equipment':
      return `${equipmentId} ${done ? 'was' : 'may have been'} stopped.`;
    default:
      return `The tool ${name} ${done ? 'has run' : 'may have run'}.`;
  }
}

// Says in words what a call that waits for approval would do.
export function describeAction({ name, arguments: { equipmentId } }) {
  const actions = {
    stop_equipment: `Stop ${equipmentId}`,
    create_work_order: `Create a work order for ${equipmentId}`,
    get_equipment_status: `Read the state of ${equipmentId}`,
    list_alarms: 'List the alarms',
  };
  return actions[name] ?? `Run the tool ${name}`;
}

// `calls` are those of the turn that failed. If they changed something, asking again could do it twice.
export function explain({ code, transportFailure }, calls) {
  const [cause, advice] = WORDS[transportFailure ?? code] ?? UNKNOWN;
  const changes = changesAmong(calls);
  if (!changes.length) return `${cause} ${advice}`;
  const allDone = changes.every((call) => call.outcome === 'OK');
  const warning = allDone ? 'That is done, so do not repeat the request.' : 'Check that before you go on.';
  return [cause, ...changes.map(describeChange), warning, NEED_AN_ADMINISTRATOR.includes(transportFailure) ? advice : ''].join(' ');
}
