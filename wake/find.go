package wake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/internal/fold"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// A search as short as wk_12 is more likely for a label than for an id.
const shortestIDSearch = 8

// find returns the rows of a page, and the cursor of the next page or "".
func (e *Engine) find(ctx context.Context, q Query) (rows []store.Wake, next string, err error) {
	filter, err := e.filter(q)
	if err != nil {
		return nil, "", err
	}
	switch cursor := record.TidyID(q.Cursor); tidyWord(q.Order) {
	case "", Newest:
		return findNewest(ctx, e.db, filter, cursor)
	case Soonest:
		return findSoonest(ctx, e.db, filter, cursor, e.now())
	}
	return nil, "", spec.Invalidf("order", "is %.40q; it must be newest or soonest", q.Order)
}

// eachRow calls visit for every wake that q selects.
func (e *Engine) eachRow(ctx context.Context, q Query, visit func(store.Wake) error) error {
	for q.Limit = maxLimit; ; {
		rows, next, err := e.find(ctx, q)
		if err != nil {
			return fmt.Errorf("list wakes: %w", err)
		}
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		q.Cursor = next
		if next == "" {
			return nil
		}
	}
}

// eachLive visits the handle's live wakes that have the tag, if it is set.
func (e *Engine) eachLive(ctx context.Context, tag string, visit func(*record.Wake)) error {
	decoded := func(row store.Wake) error {
		r, _ := e.decode(row)
		visit(r)
		return nil
	}
	if err := e.eachRow(ctx, Query{Status: Pending, Tag: tag}, decoded); err != nil {
		return err
	}
	return e.eachRow(ctx, Query{Status: Watching, Tag: tag}, decoded)
}

func tidyWord[T ~string](typed T) T { return T(strings.ToLower(strings.TrimSpace(string(typed)))) }

// filter checks a query, and returns it in the store's terms.
func (e *Engine) filter(q Query) (store.Query, error) {
	status, err := parseStatus(q.Status)
	limit := cmp.Or(q.Limit, defaultLimit)
	err = cmp.Or(e.refusal, err, between("limit", limit, 1, maxLimit),
		checkFilter("tag", q.Tag), checkFilter("key", q.Key), checkFilter("search", q.Search))
	if err != nil {
		return store.Query{}, err
	}
	filter := store.Query{
		Owner: e.owner, State: string(status), Limit: limit,
		Tag: fold.Case(record.TidyTag(q.Tag)), Key: q.Key, Search: fold.ForSearch(q.Search),
	}
	if id, ok := record.WakeOfEvent(filter.Search); ok {
		filter.Search = id
	}
	if record.IsWakeID(filter.Search) && len(filter.Search) >= shortestIDSearch {
		filter.IDPrefix, filter.Search = filter.Search, ""
	}
	switch tidyWord(q.Attention) {
	case "":
	case EventFailed:
		filter.Delivery = store.Failed
	case EventUnsent:
		filter.Delivery = store.Pending
	case NoForecast:
		filter.Attention = record.NoForecast
	case Interrupted:
		filter.Attention, filter.UnderWayAt = record.Interrupted, e.now()
	default:
		return store.Query{}, spec.Invalidf("attention", "is %.40q; it must be failed, unsent, no_forecast or interrupted", q.Attention)
	}
	return filter, nil
}

func checkFilter(field, text string) error {
	if len(text) > maxFilterBytes || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return spec.Invalidf(field, "must be UTF-8 text of up to %d bytes, with no NUL character", maxFilterBytes)
	}
	return nil
}

func parseStatus(text Status) (Status, error) {
	status := tidyWord(text)
	if status == "canceled" {
		status = Cancelled
	}
	if !slices.Contains([]Status{"", Pending, Watching, Met, Expired, Cancelled}, status) {
		return "", spec.Invalidf("status", "is %.40q; it must be pending, watching, met, expired or cancelled", text)
	}
	return status, nil
}

var errCursor = spec.Invalidf("cursor", "must be the next_cursor of an earlier page in the same order")

// findNewest returns a page of the wakes that match q, newest first, and the cursor
// of the next page or "".
func findNewest(ctx context.Context, finder store.Wakes, q store.Query, cursor string) (rows []store.Wake, next string, err error) {
	if cursor != "" && !record.IsWakeID(cursor) {
		return nil, "", errCursor
	}
	limit := q.Limit
	q.AfterID, q.Limit = cursor, limit+1
	if rows, err = finder.Find(ctx, q); len(rows) > limit {
		rows, next = rows[:limit], rows[limit-1].ID
	}
	return rows, next, err
}

// The parts of a list in the order of findSoonest.
const (
	underWay = iota
	upcoming
	noWindow
	past
)

// position is a place in that order.
type position struct {
	part   int
	from   int64 // where upcoming begins, in Unix seconds; the same for every page
	window int64
	id     string
}

func (p position) String() string { return fmt.Sprintf("%d.%d.%d.%s", p.part, p.from, p.window, p.id) }

func parsePosition(cursor string) (p position, err error) {
	const year9999 = 253_402_300_799
	_, err = fmt.Sscan(strings.ReplaceAll(cursor, ".", " "), &p.part, &p.from, &p.window, &p.id)
	if err != nil || p.String() != cursor || p.part < underWay || p.part > past ||
		min(p.from, p.window) < 0 || max(p.from, p.window) > year9999 || !record.IsWakeID(p.id) {
		return p, errCursor
	}
	return p, nil
}

// query returns q for the rest of the part that p is in.
func (p position) query(q store.Query) store.Query {
	q.AfterID, q.AfterWindow = p.id, time.Unix(p.window, 0)
	switch p.part {
	case underWay:
		q.Soonest = true
		if q.UnderWayAt.IsZero() {
			q.UnderWayAt = time.Unix(p.from, 0)
		}
	case upcoming:
		q.Soonest, q.WindowFrom = true, time.Unix(p.from, 0)
	case noWindow:
		q.NoWindow = true
	case past:
		q.Soonest, q.Reverse, q.NotUnderWayAt = true, true, time.Unix(p.from, 0)
		if p.id == "" {
			q.AfterID, q.AfterWindow = "wk_", time.Unix(p.from, 0) // sorts before every id
		}
	}
	return q
}

// findSoonest is like findNewest, in another order. First come the windows that are
// under way, and those that start in the current hour or later, soonest first. Then come those with no
// window, newest first, and last those whose window began earlier, latest first.
func findSoonest(
	ctx context.Context, finder store.Wakes, q store.Query, cursor string, now time.Time,
) (rows []store.Wake, next string, err error) {
	at := position{from: now.Add(time.Second - time.Hour).Unix()}
	if cursor != "" {
		if at, err = parsePosition(cursor); err != nil {
			return nil, "", err
		}
	}
	limit, last, lastPart := q.Limit, at, past
	if !q.UnderWayAt.IsZero() {
		lastPart = underWay
	}
	for ; at.part <= lastPart; at = (position{part: at.part + 1, from: at.from}) {
		q.Limit = limit + 1 - len(rows)
		found, err := finder.Find(ctx, at.query(q))
		if err != nil {
			return nil, "", err
		}
		for _, row := range found {
			if len(rows) == limit {
				return rows, last.String(), nil
			}
			rows, last = append(rows, row), position{at.part, at.from, max(0, row.WindowStart.Unix()), row.ID}
		}
	}
	return rows, "", nil
}
