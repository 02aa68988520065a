export const INSPECTION = {};
