export function addBook(library, { isbn, title, author }) {
  const known = library.books.find((book) => book.isbn === isbn);

  if (known) known.copies += 1;
  else library.books.push({ isbn, title, author, copies: 1 });
}

export function findBook(library, isbn) {
  const book = library.books.find((candidate) => candidate.isbn === isbn);
  if (!book) throw new Error(`no book has the ISBN ${isbn}`);
  return book;
}

export function search(library, words) {
  const wanted = words.toLowerCase().split(/\s+/);
  const text = (book) => `${book.title} ${book.author}`.toLowerCase();

  return library.books.filter((book) => wanted.every((word) => text(book).includes(word)));
}
