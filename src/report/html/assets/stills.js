// Draws the boards that show one position each, such as those of the moves that felt wrong.
// Each is seen from the side of its `seat`.

for (const holder of document.querySelectorAll("[data-still]")) {
  const { board, picture, names, seat } = JSON.parse(holder.getAttribute("data-still") ?? "");
  try {
    const flipped = seat === 1 && isFlippable(board);
    holder.append(...drawBoard(board, { ...picture, cells: [...picture.cells], flipped }, names));
  } catch {
    // The file that the position came from may have been edited. The other boards are still drawn.
    holder.replaceChildren(textElement("p", "This board could not be drawn."));
  }
}
