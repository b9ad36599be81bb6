import { isGraphqlFile, outlineGraphql } from "./graphql/outline.js";
import { isProtoFile, outlineProto } from "./protobuf/outline.js";

export const isSchemaFile = (path: string): boolean => isProtoFile(path) || isGraphqlFile(path);

/** Whether a protobuf or GraphQL file is well formed; a repeated name or number is. Undefined for any other file. */
export function schemaParses(path: string, text: string): boolean | undefined {
  if (isProtoFile(path)) return outlineProto(text) !== undefined;
  return isGraphqlFile(path) ? outlineGraphql(text, path) !== undefined : undefined;
}
