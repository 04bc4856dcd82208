package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"vlmocr/internal/sys/atomicfile"
)

// Size is an amount of entries.
type Size struct {
	// Entries counts answers, not notes. It includes Unread, the batch answers that no conversion has used yet.
	Entries, Unread int
	// Bytes is the room that they take on disk.
	Bytes int64
}

func (s *Size) add(f file) {
	s.Bytes += f.bytes
	if !f.temp && !strings.HasSuffix(f.path, noteSuffix) {
		s.Entries++
	}
	if f.unread {
		s.Unread++
	}
}

// Measure adds up the entries in a cache folder, which need not exist.
func Measure(dir string) (Size, error) {
	files, err := list(dir)
	var size Size
	for _, f := range files {
		size.add(f)
	}
	return size, err
}

// abandonedAfter: no write takes this long, so its process was killed.
const abandonedAfter = time.Hour

// Prune removes the entries that were not used for maxAge, and then the least
// recently used until maxBytes are left. Zero turns either rule off. Unread batch
// answers stay. It returns what it removed.
func Prune(dir string, maxBytes int64, maxAge time.Duration) (removed Size, err error) {
	files, err := list(dir)
	if err != nil {
		return removed, err
	}
	slices.SortFunc(files, func(a, b file) int { return a.used.Compare(b.used) })
	var total int64
	for _, f := range files {
		if !f.unread { // Or a large batch would push out every other answer.
			total += f.bytes
		}
	}
	for _, f := range files {
		age := time.Since(f.used)
		due := maxBytes > 0 && total-removed.Bytes > maxBytes || maxAge > 0 && age > maxAge
		if f.temp {
			due = age > abandonedAfter
		}
		if due && !f.unread {
			if err := remove(f.path); err != nil {
				return removed, err
			}
			removed.add(f)
		}
	}
	return removed, nil
}

// Clear removes every entry, and returns what it removed. Other files stay, and
// so do the records of batch jobs, which are paid for.
func Clear(dir string) (removed Size, err error) {
	files, err := list(dir)
	if err != nil {
		return removed, err
	}
	for _, f := range files {
		if err := remove(f.path); err != nil {
			return removed, err
		}
		removed.add(f)
		_ = os.Remove(filepath.Dir(f.path)) // Succeeds once it is empty.
	}
	return removed, nil
}

type file struct {
	path         string
	bytes        int64
	used         time.Time
	unread, temp bool
}

var (
	shardName = regexp.MustCompile(`^[0-9a-f]{2}$`)
	entryName = regexp.MustCompile(`^[0-9a-f]{64}(\.unread|\.note)?\.json$`)
)

// list finds the files that a Store wrote, by their place and name. The folder
// may be any that a user named, so nothing else in it is ours.
func list(dir string) ([]file, error) {
	if dir == "" {
		return nil, nil
	}
	root := filepath.Join(dir, answersDir)
	shards, err := readDir(root)
	if err != nil {
		return nil, err
	}
	var files []file
	for _, shard := range shards {
		if !shard.IsDir() || !shardName.MatchString(shard.Name()) {
			continue
		}
		entries, err := readDir(filepath.Join(root, shard.Name()))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := entry.Name()
			temp := strings.HasPrefix(name, atomicfile.TempPrefix)
			ours := temp || entryName.MatchString(name) && strings.HasPrefix(name, shard.Name())
			if info, err := entry.Info(); ours && err == nil && info.Mode().IsRegular() {
				files = append(files, file{
					path: filepath.Join(root, shard.Name(), name), bytes: onDisk(info.Size()), used: info.ModTime(),
					unread: strings.HasSuffix(name, unreadSuffix), temp: temp,
				})
			}
		}
	}
	return files, nil
}

func readDir(dir string) ([]os.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// onDisk rounds up to whole blocks: most entries are smaller than one.
func onDisk(size int64) int64 {
	const block = 4096
	return (size + block - 1) / block * block
}
