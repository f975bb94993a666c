// The index page keeps its search in the URL's fragment, which following the skip link would overwrite.
document.querySelector(".skip")?.addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("main")?.focus();
});

const search = document.querySelector<HTMLInputElement>("input[type=search]");

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (search) search.focus();
  else location.assign(`${document.querySelector<HTMLAnchorElement>("nav a")?.href}#q=`);
});

if (search) void import("./list.ts");
