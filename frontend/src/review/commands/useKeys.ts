export { pressed } from "./keys";
