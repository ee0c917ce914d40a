const [search, chosen, shown] = ["search", "status", "shown"].map((id) => document.getElementById(id));
const rows = [...document.querySelectorAll("article")].map((row) => [row, row.textContent.toLowerCase()]);

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const [row, text] of rows) {
    const otherStatus = chosen.value && row.dataset.status !== chosen.value;
    row.hidden = otherStatus || !words.every((word) => text.includes(word));
  }
  shown.value = `${rows.filter(([row]) => !row.hidden).length} of ${rows.length} shown`;
}

search.addEventListener("input", filter);
chosen.addEventListener("change", filter);
filter();
