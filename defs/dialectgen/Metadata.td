// Structs that passes leave for one another in a module's metadata.

#ifndef DIALECTGEN_METADATA_TD
#define DIALECTGEN_METADATA_TD

include "llvm-dialects/Dialect/Dialect.td"

// A Python dataclass that is attached to a module, a global or an instruction as
// `!<dialect>.<mnemonic>`, and holds its fields as `!{!"name", value, ...}`.
class MetadataStruct<Dialect dialect_, string mnemonic_> {
  Dialect dialect = dialect_;
  string mnemonic = mnemonic_;
  string summary = ?;
  string description = ?;

  // `(args ...)`: each an attribute, which may have constraints and a `default`; a
  // `type`; or another MetadataStruct of the dialect.
  dag fields = ?;
}

#endif
