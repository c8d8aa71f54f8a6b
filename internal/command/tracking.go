package command

import (
	"slices"
	"strings"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/session"
)

var trackingCommands = []spec{
	{name: "client|tracking", arity: -3, run: clientTracking,
		syntax:  "(ON|OFF) [REDIRECT id] [PREFIX prefix]... [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
		summary: "Has the server say when keys and views that the client caches have changed."},
	{name: "client|caching", arity: 3, run: clientCaching,
		syntax:  "(YES|NO)",
		summary: "Opts the next command or transaction in to tracking, or out of it."},
	{name: "client|getredir", arity: 2, run: clientGetRedirect,
		summary: "Gives the ID that invalidations go to: 0 for the client itself, -1 with no tracking."},
	{name: "client|trackinginfo", arity: 2, run: clientTrackingInfo,
		summary: "Gives the tracking options."},
}

// track notes the keys of a read. That comes before the read, which may let go of them.
func (c *Client) track(s *spec, args [][]byte) {
	for _, key := range c.keysOf(s, args) {
		c.boardAt(keyspace.LockName(key)) // what is due is no change to what is read now
		c.Track(key, c.isMarked)
	}
}

// maxPrefixes bounds the work that one client adds to every write.
const maxPrefixes = 1024

func (c *Client) parseTracking(options [][]byte) (t *session.Tracking, broadcast bool, err error) {
	for t = new(session.Tracking); len(options) > 0; options = options[1:] {
		switch option := options[0]; {
		case is(option, "bcast"):
			broadcast = true
		case is(option, "optin"):
			t.OptIn = true
		case is(option, "optout"):
			t.OptOut = true
		case is(option, "noloop"):
			t.NoLoop = true
		case is(option, "prefix") && len(options) > 1:
			options = options[1:]
			t.Prefixes = append(t.Prefixes, string(options[0]))
		case is(option, "redirect") && len(options) > 1:
			if options = options[1:]; t.Redirect != nil {
				return nil, false, replyError("ERR A client can only redirect to a single other client")
			}
			id, err := parseInt(options[0])
			if err != nil {
				return nil, false, err
			}
			if t.Redirect = c.server.hub.Find(id); t.Redirect == nil {
				return nil, false, replyError("ERR The client ID you want redirect to does not exist")
			}
			// Invalidations can cut their receiver off, which would be CLIENT KILL by other means.
			if c.Role == session.Reader && t.Redirect != c.Session && t.Redirect.Status().Role != session.Reader {
				return nil, false, replyError("NOPERM the read-only password can redirect only to a client that has given it too")
			}
		default:
			return nil, false, errSyntax
		}
	}
	return t, broadcast, nil
}

func clientTracking(c *Client, args [][]byte) error {
	t, broadcast, err := c.parseTracking(args[3:])
	const switching = "before disabling tracking for this client, and then re-enabling it with a different mode."
	switch old := c.Tracking(); {
	case err != nil:
		return err
	case c.Conn == nil:
		return errNoConnection
	case is(args[2], "off"):
		t, c.isMarked = nil, false
	case !is(args[2], "on"):
		return errSyntax
	case !broadcast && t.Prefixes != nil:
		return replyError("ERR PREFIX option requires BCAST mode to be enabled")
	case old != nil && old.IsBroadcast() != broadcast:
		return replyError("ERR You can't switch BCAST mode on/off " + switching)
	case broadcast && (t.OptIn || t.OptOut):
		return replyError("ERR OPTIN and OPTOUT are not compatible with BCAST")
	case t.OptIn && t.OptOut:
		return replyError("ERR You can't specify both OPTIN mode and OPTOUT mode")
	case old != nil && (old.OptIn && t.OptOut || old.OptOut && t.OptIn):
		return replyError("ERR You can't switch OPTIN/OPTOUT mode " + switching)
	case broadcast && !c.HasRoomFor(args[3:]):
		return errAllowance
	case broadcast:
		if t.Prefixes, err = joinPrefixes(old, t.Prefixes); err != nil {
			return err
		}
	}
	c.SetTracking(t)
	return c.ok()
}

// joinPrefixes adds to the prefixes of old, which may be nil. To add none is to ask
// for every key.
func joinPrefixes(old *session.Tracking, added []string) (all []string, _ error) {
	if old != nil {
		all = old.Prefixes
	}
	if len(all)+len(added) > maxPrefixes {
		return nil, errorf("ERR a client can track at most %d prefixes", maxPrefixes)
	}
	for i, prefix := range added {
		overlaps := func(other string) bool { return strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) }
		const complaint = "ERR Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap."
		if j := slices.IndexFunc(all, overlaps); j >= 0 {
			return nil, errorf(complaint, prefix, "an existing", all[j])
		}
		if j := slices.IndexFunc(added[i+1:], overlaps); j >= 0 {
			return nil, errorf(complaint, prefix, "another provided", added[i+1+j])
		}
	}
	if added == nil {
		added = []string{""}
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(all, added)))), nil
}

func clientCaching(c *Client, args [][]byte) error {
	switch t, yes, no := c.Tracking(), is(args[2], "yes"), is(args[2], "no"); {
	case t == nil:
		return replyError("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case yes && !t.OptIn:
		return replyError("ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case no && !t.OptOut:
		return replyError("ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	case !yes && !no:
		return errSyntax
	}
	c.isMarked = true
	return c.ok()
}

// spendMark ends CLIENT CACHING after the command or the transaction that it was for.
// As in Redis, the other CLIENT commands do not count.
func (c *Client) spendMark(s *spec) {
	c.isMarked = c.Multi != nil || s != nil && strings.HasPrefix(s.name, "client|")
}

func redirectID(t *session.Tracking) int64 {
	switch {
	case t == nil:
		return -1
	case t.Redirect == nil:
		return 0
	}
	return t.Redirect.ID
}

func clientGetRedirect(c *Client, _ [][]byte) error {
	c.reply.Int(redirectID(c.Tracking()))
	return nil
}

func clientTrackingInfo(c *Client, _ [][]byte) error {
	t, w := c.Tracking(), c.reply
	flags, prefixes := []string{"off"}, []string(nil)
	if t != nil {
		flags, prefixes = holding([]condition{
			{"on", true}, {"bcast", t.IsBroadcast()},
			{"optin", t.OptIn}, {"caching-yes", t.OptIn && c.isMarked},
			{"optout", t.OptOut}, {"caching-no", t.OptOut && c.isMarked},
			{"noloop", t.NoLoop}, {"broken_redirect", t.IsBroken()},
		}), t.Prefixes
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
	writeStrings(w, prefixes)
	return nil
}
