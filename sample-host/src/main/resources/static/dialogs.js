// The list of conversations, and Switch user.
import { conversationId, reloadAsCurrentUser } from './address.js';
import { callAsUser, hasUserChanged, setup, signIn } from './api.js';
import { $, add } from './dom.js';
import { explain } from './explain.js';

$('open-list').onclick = async () => {
  const { json: conversations = [], problem } = await callAsUser('GET', '/api/conversations');
  $('list').replaceChildren();
  if (problem) add($('list'), 'problem', explain(problem));
  else if (!conversations.length) add($('list'), '', 'You have none yet.');
  for (const { id, title, updatedAt } of conversations) {
    const link = add($('list'), '', '', 'a');
    add(link, 'title', title, 'span');
    add(link, '', updatedAt ? `${new Date(updatedAt).toLocaleString()} · ${id}` : id, 'time');
    link.href = '#' + id;
    link.onclick = () => $('list-dialog').close();
    if (id === conversationId()) link.setAttribute('aria-current', 'page');
  }
  $('list-dialog').showModal();
};

// Preselects the user that the browser is not signed in as.
export function openSwitchDialog() {
  const otherUser = setup?.user === 'engineer' ? 'viewer' : 'engineer';
  $('switch').reset();
  $('user').value = hasUserChanged ? setup.user : otherUser;
  $('switch-failed').hidden = true;
  $('switch-dialog').showModal();
}

$('open-switch').onclick = openSwitchDialog;

$('switch').onsubmit = async (event) => {
  event.preventDefault();
  const code = await signIn($('user').value, $('password').value);
  if (code) Object.assign($('switch-failed'), { textContent: explain({ code }), hidden: false });
  else reloadAsCurrentUser();
};
