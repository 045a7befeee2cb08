export * from "./catalogue.js";
export * from "./fines.js";
export * from "./loans.js";
