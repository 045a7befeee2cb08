import { daysBetween } from "./dates.js";

const GRACE_DAYS = 2;
const CENTS_A_DAY = 20;
const MOST_CENTS = 1000;

export function fineFor(loan, today) {
  const late = daysBetween(loan.due, loan.returned ?? today) - GRACE_DAYS;
  return Math.min(Math.max(late, 0) * CENTS_A_DAY, MOST_CENTS);
}

export function owedBy(library, member, today) {
  const loans = library.loans.filter((loan) => loan.member === member);
  return loans.reduce((sum, loan) => sum + fineFor(loan, today), 0);
}
