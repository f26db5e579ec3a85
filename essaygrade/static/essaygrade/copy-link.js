// Copying a link that is shown once.
"use strict";

document.getElementById("copy-link").addEventListener("click", ({ currentTarget: button }) => {
  const field = document.getElementById("link");
  // It stays selected where the browser refuses the clipboard, as in an LMS's frame.
  field.select();
  navigator.clipboard?.writeText(field.value).then(() => (button.textContent = button.dataset.done), () => {});
});
