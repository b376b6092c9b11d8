export const $ = (id) => document.getElementById(id);

// Appends an element. The text is never read as HTML.
export function add(parent, className, text = '', tag = 'div') {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

export function addButton(parent, text, onclick, className = '') {
  add(parent, className, text, 'button').onclick = onclick;
}
