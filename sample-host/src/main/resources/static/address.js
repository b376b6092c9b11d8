// The part of the address after the # is the conversation's id.

export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

export const conversationId = () => location.hash.slice(1);

// The server has the same rule, but its firewall rejects some other ids before the API can name the problem.
export const hasValidConversationId = () => /^[\w-]{1,64}$/.test(conversationId());

// Whether the address came from a link or a reload, so that the user expects a conversation there.
export const addressWasGiven = Boolean(location.hash);

if (!addressWasGiven) history.replaceState(null, '', '#' + randomId());
addEventListener('hashchange', () => location.reload());

// If the page was opened with a password in its address, location.reload() would sign that user in again.
export function reloadAsCurrentUser() {
  const address = location.origin + location.pathname + location.search + location.hash;
  if (document.URL === address) location.reload();
  else location.replace(address);
}
