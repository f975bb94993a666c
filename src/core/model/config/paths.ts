export const HOME_PATH = ".ledgerline";
export const LAUNCHER_PATH = `${HOME_PATH}/bin/ledgerline`;
export const RELEASES_PATH = `${HOME_PATH}/releases`;
export const APPLIED_PATH = `${HOME_PATH}/applied.json`;
