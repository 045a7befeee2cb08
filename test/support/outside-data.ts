/** The folder of data that belongs to other projects, such as recorded replies. It is never copied here. */
export const outsideData: string | undefined = process.env.TROUPE_TEST_DATA || undefined;
