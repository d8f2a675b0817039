// Draws the boards that show one position each, such as those of the moves that felt wrong.

for (const holder of document.querySelectorAll("[data-still]")) {
  const { board, picture, names } = JSON.parse(holder.getAttribute("data-still") ?? "");
  try {
    holder.append(...drawBoard(board, { ...picture, cells: [...picture.cells] }, names));
  } catch {
    // The file that the position came from may have been edited. The other boards are still drawn.
    holder.replaceChildren(textElement("p", "This board could not be drawn."));
  }
}
