export type * from "../../protocol/schemas/protocol";
