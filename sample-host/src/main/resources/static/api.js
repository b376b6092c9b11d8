// Talks to the server.
import { conversationId, hasValidConversationId } from './address.js';

// The user, the model and the limits. The server refuses any request of this tab that would act as another user.
export let setup;

// Whether the last response said that the browser is signed in as a user other than `setup.user`.
export let hasUserChanged = false;

// Keeps a number as it was sent, where JavaScript would round it.
const exactNumbers = (key, value, context) =>
  typeof value === 'number' && context && String(value) !== context.source ? JSON.rawJSON(context.source) : value;

// Returns { json } or { problem }, and never throws.
async function api(method, path, body, headers) {
  try {
    const response = await fetch(location.origin + path, {
      method,
      headers: { 'Content-Type': 'application/json', ...(setup && { 'Expected-User': setup.user }), ...headers },
      body: body && JSON.stringify(body),
    });
    if (response.status === 401) return { problem: { code: 'SIGNED_OUT' } };
    const json = JSON.parse((await response.text()) || '{}', exactNumbers);
    hasUserChanged = json.code === 'USER_CHANGED';
    return response.ok ? { json } : { problem: { code: 'NO_REPLY', ...json } };
  } catch {
    return { problem: { code: 'NO_REPLY' } };
  }
}

// Like api(), but first learns who the user is.
export async function callAsUser(method, path, body, headers) {
  const problem = await loadSetup();
  return problem ? { problem } : api(method, path, body, headers);
}

// Like callAsUser(), for `subpath` of the conversation in the address.
export async function callConversation(method, subpath, body, headers) {
  if (!hasValidConversationId()) return { problem: (await loadSetup()) ?? { code: 'INVALID_ID' } };
  return callAsUser(method, `/api/conversations/${conversationId()}${subpath}`, body, headers);
}

// Returns a problem, or nothing once `setup` is loaded.
async function loadSetup() {
  if (setup) return undefined;
  const { json, problem } = await api('GET', '/api/setup');
  setup ??= json;
  return problem;
}

// Returns the code of a problem, or nothing if the browser is now signed in as this user.
export async function signIn(user, password) {
  // This request leaves the browser's credentials alone. Otherwise a wrong password would sign the current user out.
  const utf8 = String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`));
  const options = { credentials: 'omit', headers: { Authorization: 'Basic ' + btoa(utf8) } };
  const response = await fetch(location.origin + '/api/setup', options).catch(() => undefined);
  if (response?.status === 401) return 'WRONG_PASSWORD';
  return response?.ok && (await replaceCredentials(user, password)) ? undefined : 'NO_REPLY';
}

// Unlike fetch, XMLHttpRequest can replace the credentials that the browser keeps for HTTP Basic.
function replaceCredentials(user, password) {
  return new Promise((resolve) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: 'json' });
    request.open('GET', location.origin + '/api/setup', true, user, encodeURIComponent(password));
    request.onloadend = () => resolve(request.response?.user === user);
    request.send();
  });
}
