import { findBook } from "./catalogue.js";
import { addDays } from "./dates.js";

const LOAN_DAYS = 21;
const MOST_LOANS = 5;
const MOST_RENEWALS = 2;

export function lend(library, member, isbn, today) {
  const book = findBook(library, isbn);
  const out = library.loans.filter((loan) => !loan.returned);

  if (out.filter((loan) => loan.member === member).length >= MOST_LOANS) {
    throw new Error(`${member} already has ${MOST_LOANS} books`);
  }
  if (out.filter((loan) => loan.isbn === isbn).length >= book.copies) {
    throw new Error(`every copy of ${book.title} is out`);
  }

  const loan = { member, isbn, due: addDays(today, LOAN_DAYS), renewals: 0 };
  library.loans.push(loan);
  return loan;
}

export function renew(loan) {
  if (loan.renewals >= MOST_RENEWALS) throw new Error("this loan cannot be renewed again");

  loan.renewals += 1;
  loan.due = addDays(loan.due, LOAN_DAYS);
}

export function giveBack(loan, today) {
  loan.returned = today;
}
