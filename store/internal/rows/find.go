package rows

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

// Dialect is how one database spells a search for wakes. The strings that
// contain %s are formats.
type Dialect struct {
	Prefix    string // of the names of tables and indexes
	Parameter string // what comes before a parameter's number
	Contains  string // the text %s contains the text %s
	Equals    string // an index's first column, %s, has the value %s
	Join      string // joins the wakes, as w, to the rows t by t.wake_id

	// Hint follows a table's name, and is given the name of the index to use.
	Hint func(index string) string

	Time func(time.Time) any // a time as an argument
}

// mostToSort is the most wakes of one tag that are read to be put soonest first.
const mostToSort = 2000

// CommonTag reports whether a query's tag is on too many wakes to sort. A page of
// them is then sooner found by going through the windows in order. It counts only
// for a query that no one index serves: a tag, soonest first, across all owners.
func CommonTag(ctx context.Context, s store.Wakes, q store.Query) (bool, error) {
	if q.Tag == "" || !q.Soonest || q.Owner != "" {
		return false, nil
	}
	tagged, err := s.Count(ctx, store.Query{Tag: q.Tag, Limit: mostToSort})
	return tagged == mostToSort, err
}

// Find returns a search's SQL from FROM to LIMIT, in which w is the table of
// wakes. The text depends only on which of the search's fields are set.
//
// One filter, the one likely to pass the fewest wakes, chooses the index to
// walk. The other filters are tested on each wake that the walk meets.
func (d *Dialect) Find(q store.Query, commonTag bool) (sql string, args []any) {
	b := builder{Dialect: d, id: "w.id"}
	if !Storable(q.Owner, q.State, q.Tag, q.Search, q.Key, q.IDPrefix, q.AfterID) {
		q = store.Query{} // its limit of 0 finds nothing
	}
	b.chooseIndex(&q, commonTag)
	b.filter(&q)
	order := b.page(&q)
	return fmt.Sprintf("FROM %s WHERE %s ORDER BY %s LIMIT %s",
		b.from, strings.Join(append(b.where, "TRUE"), " AND "), order, "0 + "+b.arg(max(q.Limit, 0))), b.args
}

type builder struct {
	*Dialect
	from  string
	where []string
	args  []any

	id       string // the column of the index that holds the wake's id
	lead     string // the index's first column, if that has one value
	byWindow bool   // the index is in order of window
	mustSort bool   // the index is not in the order asked for
}

// chooseIndex picks the index, and clears the filters of q that it answers.
// A partial index serves only a query that repeats its condition.
func (b *builder) chooseIndex(q *store.Query, commonTag bool) {
	switch {
	case q.Key != "":
		b.walk("wakes_key")
		b.add("w.key >= %s AND w.key < %s", q.Key, q.Key+"\x20")
		b.test("w.key = %s OR w.key >= %s", q.Key, q.Key+"\x1f")
		b.mustSort = true
	case q.IDPrefix != "":
		b.walk("wakes_id")
	case !q.UnderWayAt.IsZero():
		b.walk("wakes_window_end")
		b.add("w.window_end > %s", b.Time(q.UnderWayAt))
		b.mustSort = true
	case undelivered(q.Delivery):
		b.walkJoined("events", "events_undelivered")
		b.leads("t.state", string(take(&q.Delivery)))
		b.add("t.state <> 'delivered'")
		// Of a wake's events in this state, only the first stands for the wake.
		b.add("(SELECT TRUE FROM " + b.Prefix + "events e" + b.Hint("events_wake") + " WHERE e.wake_id = t.wake_id" +
			" AND (e.state = t.state AND (e.sequence, e.target) < (t.sequence, t.target)) IS TRUE LIMIT 1) IS NULL")
	case q.Attention != 0:
		b.walk("wakes_attention")
		b.add("w.attention <> 0")
	case q.Soonest && q.Owner != "":
		b.walkOwner("wakes_owner_window", take(&q.Owner))
		b.byWindow = true
	case q.Tag != "" && q.Owner != "":
		b.walkJoined("tags", "tags_owner")
		b.leads("t.owner", take(&q.Owner))
		b.add("t.owner <> '' AND t.tag = %s", take(&q.Tag))
	case q.Tag != "" && !commonTag:
		b.walkJoined("tags", "tags_tag")
		b.leads("t.tag", take(&q.Tag))
	case q.Soonest:
		b.walk("wakes_window")
		b.byWindow = true
	case q.Owner != "" && q.State != "":
		b.walkOwner("wakes_owner_state", take(&q.Owner))
		b.add("w.state = %s", take(&q.State))
	case q.Owner != "":
		b.walkOwner("wakes_owner", take(&q.Owner))
	case q.Search != "":
		b.walk("wakes_search")
		b.add("w.search_text <> ''")
	case q.State != "":
		b.walk("wakes_state")
		b.leads("w.state", take(&q.State))
	default:
		b.walk("wakes_id")
	}
	b.mustSort = b.mustSort || q.Soonest && !b.byWindow
}

func (b *builder) walk(index string) { b.from = b.Prefix + "wakes w" + b.Hint(index) }

func (b *builder) walkOwner(index, owner string) {
	b.walk(index)
	b.leads("w.owner", owner)
	b.add("w.owner <> ''")
}

func (b *builder) walkJoined(table, index string) {
	b.from, b.id = b.Prefix+table+" t"+b.Hint(index)+b.Join, "t.wake_id"
}

func (b *builder) leads(column, value string) {
	b.lead = column
	b.where = append(b.where, fmt.Sprintf(b.Equals, column, b.arg(value)))
}

// filter tests what the index does not answer.
func (b *builder) filter(q *store.Query) {
	if q.Search != "" {
		b.test(fmt.Sprintf(b.Contains, "w.search_text", "%s"), q.Search)
	}
	if q.Owner != "" {
		b.test("w.owner = %s", q.Owner)
	}
	if q.State != "" {
		b.test("w.state = %s", q.State)
	}
	if q.IDPrefix != "" {
		b.add("w.id >= %s AND w.id < %s", q.IDPrefix, PrefixEnd(q.IDPrefix))
	}
	if q.Attention != 0 {
		b.test("w.attention & %s <> 0", q.Attention)
	}
	const underWay = "w.window_start < %s AND w.window_end > %s"
	if at := q.UnderWayAt; !at.IsZero() {
		b.test(underWay, b.Time(at), b.Time(at))
	}
	if at := q.NotUnderWayAt; !at.IsZero() {
		b.add("("+underWay+") IS NOT TRUE", b.Time(at), b.Time(at))
	}
	if q.NoWindow {
		b.test("w.window_start IS NULL OR w.window_start < %s", b.Time(q.WindowFrom))
	}
	if q.Tag != "" {
		b.test("SELECT TRUE FROM "+b.Prefix+"tags WHERE tag = %s AND wake_id = w.id", q.Tag)
	}
	if undelivered(q.Delivery) {
		b.test("SELECT TRUE FROM "+b.Prefix+"events WHERE wake_id = w.id AND (state = %s) IS TRUE LIMIT 1", string(q.Delivery))
	}
}

// page adds the bounds of the page, and returns its order.
func (b *builder) page(q *store.Query) string {
	after, direction := " < ", " DESC"
	if q.Soonest != q.Reverse {
		after, direction = " > ", ""
	}
	bound, columns := b.add, []string{b.lead, b.id}
	if b.mustSort {
		// No index is in the order of this expression.
		bound, columns = b.test, []string{"", b.id + " || ''"}
	}
	if q.Soonest {
		columns = slices.Insert(columns, 1, "w.window_start")
		// Given two lower bounds, a database may start its walk from the wrong one.
		hasCursor := q.AfterID != "" && (q.Reverse || !q.AfterWindow.Before(q.WindowFrom))
		if hasCursor {
			bound("(w.window_start, w.id)"+after+"(%s, %s)", b.Time(q.AfterWindow), q.AfterID)
		}
		if !hasCursor || q.Reverse {
			bound("w.window_start >= %s", b.Time(q.WindowFrom))
		}
		bound("w.window_start IS NOT NULL")
	} else if q.AfterID != "" {
		bound(b.id+after+"%s", q.AfterID)
	}
	if columns[0] == "" {
		columns = columns[1:]
	}
	return strings.Join(columns, direction+", ") + direction
}

// add adds a condition that may search the index. Each %s is a parameter.
func (b *builder) add(condition string, args ...any) {
	for _, arg := range args {
		condition = strings.Replace(condition, "%s", b.arg(arg), 1)
	}
	b.where = append(b.where, condition)
}

// test adds a condition in a form that no index can answer.
func (b *builder) test(condition string, args ...any) { b.add("("+condition+") IS TRUE", args...) }

func (b *builder) arg(value any) string {
	b.args = append(b.args, value)
	return b.Parameter + strconv.Itoa(len(b.args))
}

func undelivered(state store.EventState) bool { return state == store.Pending || state == store.Failed }

// take returns a field's value, and clears the field.
func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}
