// A form that has no time zone yet starts with the browser's.
"use strict";

for (const select of document.querySelectorAll("[data-own-zone] [name=time_zone]")) {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...select.options].some((option) => option.value === own)) select.value = own;
}
