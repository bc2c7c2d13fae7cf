package pqarrow_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/sys/unix"

	"github.com/chevron/chevron/pqarrow"
)

// systemService is a part of systemd's @system-service, by the groups that
// `systemd-analyze syscall-filter` lists. Add only what that lists.
var systemService = []uint32{
	// @default
	unix.SYS_BRK, unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_EXIT, unix.SYS_EXIT_GROUP, unix.SYS_FUTEX, unix.SYS_GETPID,
	unix.SYS_GETRANDOM, unix.SYS_GETTID, unix.SYS_MMAP, unix.SYS_MPROTECT, unix.SYS_MUNMAP, unix.SYS_NANOSLEEP, unix.SYS_RESTART_SYSCALL,
	unix.SYS_RSEQ, unix.SYS_RT_SIGRETURN, unix.SYS_SCHED_GETAFFINITY, unix.SYS_SCHED_YIELD, unix.SYS_SET_ROBUST_LIST, unix.SYS_ARCH_PRCTL,
	// @basic-io
	unix.SYS_CLOSE, unix.SYS_LSEEK, unix.SYS_PREAD64, unix.SYS_PWRITE64, unix.SYS_READ, unix.SYS_WRITE,
	// @file-system
	unix.SYS_FCHMOD, unix.SYS_FCNTL, unix.SYS_FSTAT, unix.SYS_GETDENTS64, unix.SYS_MKDIRAT, unix.SYS_NEWFSTATAT, unix.SYS_OPENAT,
	unix.SYS_READLINKAT, unix.SYS_RENAMEAT, unix.SYS_UNLINKAT,
	// @io-event
	unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_PWAIT, unix.SYS_EVENTFD2,
	// @process
	unix.SYS_CLONE, unix.SYS_CLONE3, unix.SYS_GETRUSAGE, unix.SYS_PRCTL, unix.SYS_TGKILL,
	// @signal, @sync, and the set's own
	unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_SIGALTSTACK, unix.SYS_FSYNC, unix.SYS_MADVISE,
}

// allowOnly kills this process at any other system call, on any thread.
func allowOnly(t *testing.T, calls []uint32) {
	t.Helper()
	program := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}} // the call's number
	for _, call := range calls {
		program = append(program,
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})
	}
	program = append(program, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_KILL_PROCESS})
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	succeed(t, unix.Setrlimit(unix.RLIMIT_CORE, new(unix.Rlimit)))
	succeed(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		t.Fatal("seccomp: ", errno)
	}
}

func TestLargeFilesUnderSystemdsSystemCallFilter(t *testing.T) {
	const variable = "CHEVRON_TEST_FILTERED"
	if job := os.Getenv(variable); job != "" {
		path := filepath.Join(t.TempDir(), "large.parquet")
		allowOnly(t, systemService)
		writeAndReadLarge(t, path)
		if job == "forbidden" {
			_, _, _ = unix.Syscall(unix.SYS_MINCORE, 0, 0, 0)
		}
		return
	}
	run := func(job string) ([]byte, error) {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+job, "TMPDIR="+t.TempDir())
		return child.CombinedOutput()
	}
	if out, err := run("allowed"); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	_, err := run("forbidden")
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.Sys().(syscall.WaitStatus).Signal() != syscall.SIGSYS {
		t.Errorf("the filter did not stop a call outside the set: %v", err)
	}
}

func writeAndReadLarge(t *testing.T, path string) {
	t.Helper()
	const rows = 500_000
	batch := batchOfArrays(int64sBy(rows, counting))
	succeed(t, pqarrow.WriteFile(t.Context(), path, array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch}), nil))
	for _, mem := range []memory.Allocator{nil, pqarrow.NewRecyclingAllocator()} {
		table, err := pqarrow.ReadFile(t.Context(), path, &pqarrow.ReadOptions{Allocator: mem})
		succeed(t, err)
		expectEqual(t, "rows", rows, table.NumRows())
		table.Release()
	}
}
