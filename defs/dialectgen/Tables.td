// Tables of facts about records, for passes to look up.

#ifndef DIALECTGEN_TABLES_TD
#define DIALECTGEN_TABLES_TD

include "dialectgen/Dialect.td"

// A row for each def of the class named `rows` whose `dialect` is this one. `columns` is
// `(args AttrI1:$field, ...)`, with AttrI1, an integer attribute or ImmutableStringAttr
// for each field to copy. In Python, a row is a NamedTuple with the class's name. The
// table is a dict by op class if the defs are ops, and otherwise a tuple.
class RecordTable<Dialect dialect_, string rows_, dag columns_> {
  Dialect dialect = dialect_;
  string rows = rows_;
  dag columns = columns_;
  string summary = ?;
}

#endif
