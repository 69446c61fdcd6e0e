const form = document.getElementById("filters");
const fields = [...form.querySelectorAll("select, input")];
const cells = [...document.querySelectorAll("[data-facts]")];

// As far as both go: 525 is not older than 525.60.13.
function older(one, other) {
  const [a, b] = [one, other].map((version) => version.split(".").map(Number));
  const at = a.findIndex((part, index) => index < b.length && part !== b[index]);
  return at >= 0 && a[at] < b[at];
}

function filter() {
  const typed = form.driver.value.trim();
  const driver = /^r?(\d{3,4}(\.\d+){0,2})\.?$/i.exec(typed)?.[1];
  const unreadable = typed !== "" && !driver;
  const arch = form.gpu.selectedOptions[0]?.dataset.arch;
  for (const cell of cells) {
    const facts = JSON.parse(cell.dataset.facts);
    const way = arch ? facts.serves[arch] : "native";
    const needed = facts.driver[way ?? "native"];
    const versionsFit = Object.entries(facts.versions).every(([name, has]) => ["", has].includes(form[name].value));
    cell.hidden = !way || !versionsFit || Boolean(driver && older(driver, needed));
    cell.querySelector(".driver").textContent = needed;
    cell.querySelector(".ptx").hidden = way !== "ptx";
  }
  const shown = cells.filter((cell) => !cell.hidden).length;
  const complaint = unreadable ? "Write the driver like 535.104.05. " : "";
  form.driver.setAttribute("aria-invalid", unreadable);
  form.count.value = `${complaint}${shown} of ${cells.length} cells`;
  document.getElementById("nothing").hidden = shown > 0;
}

// The filters live in the address, so that a view can be sent to someone.
function remember() {
  const chosen = fields.filter((field) => field.value).map((field) => [field.name, field.value]);
  history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
  filter();
}

function recall() {
  const chosen = new URLSearchParams(location.hash.slice(1));
  for (const field of fields) field.value = chosen.get(field.name) ?? "";
  filter();
}

form.addEventListener("input", remember);
form.addEventListener("submit", (event) => event.preventDefault());
form.clear.addEventListener("click", () => {
  form.reset();
  remember();
});
addEventListener("hashchange", recall);
recall();

for (const button of document.querySelectorAll(".open")) {
  button.addEventListener("click", () => {
    const details = button.closest("tbody").querySelector(".details");
    details.hidden = !details.hidden;
    button.setAttribute("aria-expanded", !details.hidden);
  });
}
for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", async () => {
    // A page served over plain HTTP has no clipboard, and the selection is what is left.
    getSelection().selectAllChildren(button.previousElementSibling);
    await navigator.clipboard?.writeText(button.previousElementSibling.textContent);
  });
}
