// A kept link keeps its two classes, and a dropped class drops its links.
const form = document.getElementById("sides");
const boxes = [...form.querySelectorAll("[name=keep]")];

function isEndOf(end, link) {
  const [name, isLink, , group] = JSON.parse(end.value)[0];
  const [subject, property, object, linkGroup] = JSON.parse(link.value)[0];
  return !isLink && property && group === linkGroup && [subject, object].includes(name);
}

form.addEventListener("change", ({ target }) => {
  for (const box of boxes) {
    if (target.checked ? isEndOf(box, target) : isEndOf(target, box)) box.checked = target.checked;
  }
});
