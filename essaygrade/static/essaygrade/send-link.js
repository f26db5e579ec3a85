// Takes a signed link back to the LMS that asked for it.
"use strict";

document.getElementById("send-link").submit();
