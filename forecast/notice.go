package forecast

import (
	"context"
	"time"
)

// noticeEvery is how long a store remembers that a notice was given.
const noticeEvery = 10 * 365 * 24 * time.Hour

// Notice returns the named source's [Info.Notice] to the first caller on the store,
// who should show it to the operator. Every later caller gets "". If nobody has
// asked by the time a check uses the source, the client logs it.
func (c *Client) Notice(ctx context.Context, source string) string {
	s := c.states[source]
	if s == nil || s.Notice == "" || s.noticed.Load() {
		return ""
	}
	now := c.clock.Now()
	first, err := c.store.Swap(ctx, "notice/"+source, nil, []byte("given"), now, now.Add(noticeEvery))
	s.noticed.Store(err == nil)
	if !first {
		return ""
	}
	return s.Notice
}

func (c *Client) logNotice(ctx context.Context, source string) {
	if notice := c.Notice(ctx, source); notice != "" {
		c.log.WarnContext(ctx, notice, "source", source)
	}
}
