package server

import (
	"math"
	"slices"
	"strings"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/server/quota"
	"github.com/rankd/rankd/internal/server/tracking"
)

var trackingCommands = []command.Spec{
	{Name: "client|tracking", Arity: -3, Run: onClient(clientTracking),
		Syntax:  "(ON|OFF) [REDIRECT id] [PREFIX prefix]... [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
		Summary: "Has the server say when keys and views that the client caches have changed."},
	{Name: "client|caching", Arity: 3, Run: onClient(clientCaching),
		Syntax:  "(YES|NO)",
		Summary: "Opts the next command or transaction in to tracking, or out of it."},
	{Name: "client|getredir", Arity: 2, Run: onClient(clientGetRedirect),
		Summary: "Gives the ID that invalidations go to: 0 for the client itself, -1 with no tracking."},
	{Name: "client|trackinginfo", Arity: 2, Run: onClient(clientTrackingInfo),
		Summary: "Gives the tracking options."},
}

// track notes the keys of a read. That comes before the read, which may let go of them.
func track(c *Client, s *command.Spec, args [][]byte) {
	for _, key := range c.KeysOf(s, args) {
		c.Tx.Board(keyspace.LockName(key)) // what is due is no change to what is read now
		c.tracker.Track(key, c.isMarked)
		c.server.trackers.NoteView(&c.Tx.Tx, key)
	}
}

// shedTracked keeps the tracked keys within their limits, which are 0 while memory is short.
// The client must hold no lock.
func shedTracked(c *Client) {
	if !c.tracker.HasKeys() && !c.server.trackers.HasViews() {
		return
	}
	limits := tracking.Limits{Keys: c.server.Tunables.TrackedKeys.Load(), Bytes: math.MaxInt64}
	if c.isOverMaxMemory() {
		limits = tracking.Limits{}
	} else if c.hasQuota() {
		limits.Bytes = quota.Results
	}
	if c.tracker != nil {
		c.tracker.Shed(limits)
	}
	c.server.trackers.ShedViews(&c.Tx.Tx, limits)
}

// maxPrefixes bounds the work that one client adds to every write.
const maxPrefixes = 1024

func parseTracking(c *Client, options [][]byte) (t *tracking.Options, broadcast bool, err error) {
	for t = new(tracking.Options); len(options) > 0; options = options[1:] {
		switch option := options[0]; {
		case command.Is(option, "bcast"):
			broadcast = true
		case command.Is(option, "optin"):
			t.OptIn = true
		case command.Is(option, "optout"):
			t.OptOut = true
		case command.Is(option, "noloop"):
			t.NoLoop = true
		case command.Is(option, "prefix") && len(options) > 1:
			options = options[1:]
			t.Prefixes = append(t.Prefixes, string(options[0]))
		case command.Is(option, "redirect") && len(options) > 1:
			options = options[1:]
			if t.Redirect != nil {
				return nil, false, command.Error("ERR A client can only redirect to a single other client")
			}
			id, err := command.ParseInt(options[0])
			if err != nil {
				return nil, false, err
			}
			to := c.server.clients.find(id)
			if to == nil {
				return nil, false, command.Error("ERR The client ID you want redirect to does not exist")
			}
			// Invalidations can cut their receiver off, which would be CLIENT KILL by other means.
			if c.Role == auth.Reader && to != c && to.Status().Role != auth.Reader {
				return nil, false, command.Error("NOPERM the read-only password can redirect only to a client that has given it too")
			}
			t.Redirect = &to.outbox
		default:
			return nil, false, command.ErrSyntax
		}
	}
	return t, broadcast, nil
}

func clientTracking(c *Client, args [][]byte) error {
	t, broadcast, err := parseTracking(c, args[3:])
	const switching = "before disabling tracking for this client, and then re-enabling it with a different mode."
	switch old := c.tracker.Options(); {
	case err != nil:
		return err
	case c.Conn == nil:
		return errNoConnection
	case command.Is(args[2], "off"):
		t, c.isMarked = nil, false
	case !command.Is(args[2], "on"):
		return command.ErrSyntax
	case !broadcast && t.Prefixes != nil:
		return command.Error("ERR PREFIX option requires BCAST mode to be enabled")
	case old != nil && old.IsBroadcast() != broadcast:
		return command.Error("ERR You can't switch BCAST mode on/off " + switching)
	case broadcast && (t.OptIn || t.OptOut):
		return command.Error("ERR OPTIN and OPTOUT are not compatible with BCAST")
	case t.OptIn && t.OptOut:
		return command.Error("ERR You can't specify both OPTIN mode and OPTOUT mode")
	case old != nil && (old.OptIn && t.OptOut || old.OptOut && t.OptIn):
		return command.Error("ERR You can't switch OPTIN/OPTOUT mode " + switching)
	case broadcast && !c.hasRoomFor(args[3:]):
		return errQuota
	case broadcast:
		if t.Prefixes, err = joinPrefixes(old, t.Prefixes); err != nil {
			return err
		}
	}
	if c.tracker == nil && t != nil {
		c.tracker = c.server.trackers.NewTracker(&c.outbox, &c.Tx.Tx)
	}
	if c.tracker != nil {
		c.tracker.Set(t)
	}
	return c.OK()
}

// joinPrefixes adds to the prefixes of old, which may be nil. To add none is to ask
// for every key.
func joinPrefixes(old *tracking.Options, added []string) (all []string, _ error) {
	if old != nil {
		all = old.Prefixes
	}
	if len(all)+len(added) > maxPrefixes {
		return nil, command.Errorf("ERR a client can track at most %d prefixes", maxPrefixes)
	}
	for i, prefix := range added {
		overlaps := func(other string) bool { return strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) }
		const complaint = "ERR Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap."
		if j := slices.IndexFunc(all, overlaps); j >= 0 {
			return nil, command.Errorf(complaint, prefix, "an existing", all[j])
		}
		if j := slices.IndexFunc(added[i+1:], overlaps); j >= 0 {
			return nil, command.Errorf(complaint, prefix, "another provided", added[i+1+j])
		}
	}
	if added == nil {
		added = []string{""}
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(all, added)))), nil
}

func clientCaching(c *Client, args [][]byte) error {
	switch t, yes, no := c.tracker.Options(), command.Is(args[2], "yes"), command.Is(args[2], "no"); {
	case t == nil:
		return command.Error("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case yes && !t.OptIn:
		return command.Error("ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case no && !t.OptOut:
		return command.Error("ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	case !yes && !no:
		return command.ErrSyntax
	}
	c.isMarked = true
	return c.OK()
}

// spendMark ends CLIENT CACHING after the command or the transaction that it was for.
// As in Redis, the other CLIENT commands do not count.
func spendMark(c *Client, s *command.Spec) {
	c.isMarked = c.transaction.isOpen || s != nil && strings.HasPrefix(s.Name, "client|")
}

func redirectID(t *tracking.Options) int64 {
	switch {
	case t == nil:
		return -1
	case t.Redirect == nil:
		return 0
	}
	return t.Redirect.ClientID
}

func clientGetRedirect(c *Client, _ [][]byte) error {
	c.Reply.Int(redirectID(c.tracker.Options()))
	return nil
}

func clientTrackingInfo(c *Client, _ [][]byte) error {
	t, w := c.tracker.Options(), c.Reply
	flags, prefixes := []string{"off"}, []string(nil)
	if t != nil {
		flags, prefixes = command.Holding(
			command.If(true, "on"), command.If(t.IsBroadcast(), "bcast"),
			command.If(t.OptIn, "optin"), command.If(t.OptIn && c.isMarked, "caching-yes"),
			command.If(t.OptOut, "optout"), command.If(t.OptOut && c.isMarked, "caching-no"),
			command.If(t.NoLoop, "noloop"), command.If(t.IsBroken(), "broken_redirect"),
		), t.Prefixes
	}
	w.Map(3)
	w.BulkString("flags")
	w.Set(len(flags))
	for _, flag := range flags {
		w.BulkString(flag)
	}
	w.BulkString("redirect")
	w.Int(redirectID(t))
	w.BulkString("prefixes")
	command.WriteStrings(w, prefixes)
	return nil
}
