const DAY = 86_400_000;

export const addDays = (date, days) => new Date(date.getTime() + days * DAY);
export const daysBetween = (from, to) => Math.floor((to - from) / DAY);
