declare const LEDGERLINE_VERSION: string;

/** The build fills this in from the VERSION file. */
export const VERSION: string = LEDGERLINE_VERSION;
