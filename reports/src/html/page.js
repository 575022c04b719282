// The filter, and links into folded cases. The page is whole without them.
"use strict";

const MOST_UNFOLDED = 300;

function groupsAround(element) {
  const group = element.parentElement.closest(".group");
  return group ? [group, ...groupsAround(group)] : [];
}

function indexOfCases() {
  return Array.from(document.querySelectorAll(".case"), (element) => {
    const groups = groupsAround(element);
    const tags = [element, ...groups].map((each) => each.dataset.tags ?? "");
    const shown = element.querySelectorAll("summary, .reason");
    const texts = Array.from(shown.length ? shown : [element], (each) => each.textContent);
    return { element, groups, words: [...tags, ...texts].join(" ").toLowerCase() };
  });
}

function setUpFilter(input) {
  const groups = document.querySelectorAll(".group");
  const status = document.querySelector("output");
  let cases;

  function apply() {
    cases ??= indexOfCases();
    const terms = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const occupied = new Set();
    let count = 0;
    for (const { element, groups: around, words } of cases) {
      element.hidden = !terms.every((term) => words.includes(term));
      if (!element.hidden) {
        count += 1;
        around.forEach((group) => occupied.add(group));
      }
    }
    for (const group of groups) {
      group.hidden = !occupied.has(group);
      if (group instanceof HTMLDetailsElement) {
        group.open = terms.length > 0 && count <= MOST_UNFOLDED;
      }
    }
    const numbers = [count, cases.length].map((number) => number.toLocaleString("en"));
    status.textContent = terms.length ? `${numbers.join(" of ")} cases` : "";
  }

  function clear() {
    if (input.value) {
      input.value = "";
      apply();
    }
  }

  input.addEventListener("input", apply);
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== input) {
      event.preventDefault();
      input.focus();
    }
  });
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.addEventListener("click", () => {
      clear();
      let fold = document.querySelector(link.hash).closest("details");
      for (; fold; fold = fold.parentElement.closest("details")) {
        fold.open = true;
      }
    });
  }
  input.parentElement.hidden = false;
}

document.querySelectorAll("#filter").forEach(setUpFilter);
