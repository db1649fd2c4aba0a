const items = [...document.querySelectorAll("#list .item")];
const texts = items.map((item) => item.textContent.toLowerCase());
const search = document.getElementById("search");
const choices = [...document.querySelectorAll("[data-filter]")];

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const chosen = choices.filter((choice) => choice.value);
  items.forEach((item, index) => {
    const fits = (choice) => item.dataset[choice.dataset.filter].split(" ").includes(choice.value);
    item.hidden = !(chosen.every(fits) && words.every((word) => texts[index].includes(word)));
  });
  const shown = items.filter((item) => !item.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${items.length} shown`;
}

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) {
    target.hidden = false;
    target.open = true;
    target.scrollIntoView();
  }
}

const filters = document.getElementById("filters");
filters.hidden = false;
filters.addEventListener("input", filter);
addEventListener("hashchange", reveal);
addEventListener("beforeprint", () => {
  document.querySelectorAll("details.prints").forEach((details) => (details.open = true));
});
filter();
reveal();
