// Inside an LMS's frame, the browser's own Print would print the LMS around the report.
"use strict";

document.getElementById("print")?.addEventListener("click", () => print());
