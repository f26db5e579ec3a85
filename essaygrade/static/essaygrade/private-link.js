// A private link's key follows its "#", which browsers send to no server. So it is posted from here.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
  const form = document.getElementById("opener");
  if (!form || !location.hash) return;
  form.elements.key.value = location.hash.slice(1);
  htmx.process(form);
  form.requestSubmit();
});

// htmx would send the whole address in a header, which a proxy may log.
document.addEventListener("htmx:configRequest", (event) => delete event.detail.headers["HX-Current-URL"]);

window.addEventListener("hashchange", () => location.reload());

document.addEventListener("click", (event) => {
  if (event.target.id === "print") print();
  // Following it would replace the key.
  if (event.target.matches(".skip")) {
    event.preventDefault();
    Object.assign(document.getElementById("content"), { tabIndex: -1 }).focus();
  }
});
