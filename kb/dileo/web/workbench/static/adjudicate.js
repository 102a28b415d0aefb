// A kept link or value keeps its classes, and a dropped class drops its links and values.
const form = document.getElementById("sides");
const boxes = [...form.querySelectorAll("[name=keep]")];
const isEndOf = (end, link) => link.dataset.ends?.split(" ").includes(end.value);

form.addEventListener("change", ({ target }) => {
  for (const box of boxes) {
    if (target.checked ? isEndOf(box, target) : isEndOf(target, box)) box.checked = target.checked;
  }
});
