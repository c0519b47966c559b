package manage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/find"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	defaultLimit, maxLimit = 50, 500
	maxFilterBytes         = 256
)

// MaxCount is where [Manager.Count] stops, so that a count stays quick.
const MaxCount = 10_000

// The values of [Query.Attention].
const (
	Failed     = "failed"
	Unsent     = "unsent"
	NoForecast = "no_forecast"
)

// Query selects a page of wakes, in a user's own spelling.
type Query struct {
	Status           string
	Cursor           string
	Limit            int
	Tag, Key, Search string
	Attention        string
	Order            string
}

// List returns a page of wakes, and the cursor of the next page or "".
func (m *Manager) List(ctx context.Context, q Query) (views []explain.View, nextCursor string, err error) {
	rows, nextCursor, err := m.find(ctx, q)
	if err != nil {
		return nil, "", fmt.Errorf("list wakes: %w", err)
	}
	if views, err = m.Explainer.Page(ctx, rows); err != nil {
		return nil, "", err
	}
	return views, nextCursor, nil
}

// Count returns how many wakes pass the filters of q, up to [MaxCount].
func (m *Manager) Count(ctx context.Context, q Query) (int, error) {
	filter, err := m.filter(q)
	if err != nil {
		return 0, err
	}
	if filter.Search != "" || filter.Attention {
		if err := m.reindex(ctx); err != nil {
			return 0, err
		}
	}
	filter.Limit = MaxCount
	return find.In(m.Store).Count(ctx, filter)
}

func (m *Manager) find(ctx context.Context, q Query) (rows []store.Wake, nextCursor string, err error) {
	filter, err := m.filter(q)
	if err != nil {
		return nil, "", err
	}
	order := strings.ToLower(strings.TrimSpace(q.Order))
	if order != "" && order != "newest" && order != "soonest" {
		return nil, "", spec.Invalidf("order", "is %q; it must be newest or soonest", textutil.Line(q.Order, 40))
	}
	if order == "soonest" || filter.Search != "" || filter.Attention {
		if err := m.reindex(ctx); err != nil {
			return nil, "", err
		}
	}
	if order == "soonest" {
		return find.Soonest(ctx, find.In(m.Store), filter, record.TidyID(q.Cursor), record.Now(m.Clock))
	}
	return find.Newest(ctx, find.In(m.Store), filter, record.TidyID(q.Cursor))
}

// reindex makes the wakes from before the indexes findable by their label, window
// and error. They have no owner, so an owner's manager has nothing to do.
func (m *Manager) reindex(ctx context.Context) (err error) {
	for done := !m.scope.All(); !done && err == nil; {
		done, err = find.Reindex(ctx, m.Store)
	}
	return err
}

// filter checks a query, and returns it in the store's terms.
func (m *Manager) filter(q Query) (store.Query, error) {
	status, err := parseStatus(q.Status)
	limit := cmp.Or(q.Limit, defaultLimit)
	err = cmp.Or(m.scope.Err, err, spec.Between("limit", limit, 1, maxLimit),
		checkFilter("tag", q.Tag), checkFilter("key", q.Key), checkFilter("search", q.Search))
	if err != nil {
		return store.Query{}, err
	}
	filter := store.Query{
		Owner: m.scope.Owner, State: string(status), Limit: limit,
		Tag: record.TidyTag(q.Tag), Key: q.Key, Search: record.SearchText(q.Search),
	}
	switch strings.ToLower(strings.TrimSpace(q.Attention)) {
	case "":
	case Failed:
		filter.Delivery = store.Failed
	case Unsent:
		filter.Delivery = store.Pending
	case NoForecast:
		filter.Attention = true
	default:
		return store.Query{}, spec.Invalidf("attention", "is %q; it must be failed, unsent or no_forecast", textutil.Line(q.Attention, 40))
	}
	return filter, nil
}

func checkFilter(field, text string) error {
	if len(text) > maxFilterBytes || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return spec.Invalidf(field, "must be UTF-8 text of up to %d bytes, with no NUL character", maxFilterBytes)
	}
	return nil
}

func parseStatus(text string) (decision.Status, error) {
	status := decision.Status(strings.ToLower(strings.TrimSpace(text)))
	if status == "canceled" {
		status = decision.Cancelled
	}
	if !slices.Contains([]decision.Status{"", decision.Pending, decision.Watching, decision.Met, decision.Expired, decision.Cancelled}, status) {
		return "", spec.Invalidf("status", "is %q; it must be pending, watching, met, expired or cancelled", textutil.Line(text, 40))
	}
	return status, nil
}
