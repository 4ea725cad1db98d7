# shellcheck shell=bash
# What the scripts share. Source it; it sets $root to the checkout and $cache to where CI keeps its tools.
# Like bin/weft and bin/check, it must work on macOS, with bash 3.2 and without GNU's tools.

root=$(CDPATH='' cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${HOME:-/nonexistent}/.cache/weft
# shellcheck disable=SC2034 # used by the scripts that source this
readonly root cache
readonly jdk_release=25

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# Prints the file at the end of a chain of symbolic links.
follow_links() {
  local file=$1 link
  while link=$(readlink "$file"); do
    if [[ $link == /* ]]; then file=$link; else file=$(dirname "$file")/$link; fi
  done
  printf '%s\n' "$file"
}

# Prints the feature release of the JDK in a folder, or 0. It starts no JVM, which would slow every command.
release_of_jdk() {
  local line release=0
  if [[ -x $1/bin/javac && -r $1/release ]]; then
    while IFS= read -r line || [[ -n $line ]]; do
      if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]]; then release=${BASH_REMATCH[1]}; fi
    done <"$1/release"
  fi
  echo "$release"
}

# Prints the folder of a JDK that is new enough: the user's choice if it is, or else an installed one.
find_jdk() {
  local folder java path candidates=("${JAVA_HOME:-}")
  IFS=: read -ra path <<<"$PATH"
  for folder in "${path[@]}"; do
    if [[ -x $folder/java ]]; then
      java=$(follow_links "$folder/java")
      candidates+=("${java%/*}/..")
    fi
  done
  candidates+=("$cache/jdk-$jdk_release/lib/jvm" /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk*
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* "${HOME:-}"/.asdf/installs/java/*
    "${HOME:-}"/.local/share/mise/installs/java/*
    {"${HOME:-}",}/Library/Java/JavaVirtualMachines/*/Contents/Home
    {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home)
  for folder in "${candidates[@]}"; do
    if [[ -n $folder ]] && (($(release_of_jdk "$folder") >= jdk_release)); then
      (CDPATH='' cd -P "$folder" && pwd)
      return
    fi
  done
  return 1
}

# Makes that JDK the one that Maven and every child process use.
use_jdk() {
  JAVA_HOME=$(find_jdk) || die "found no JDK $jdk_release in JAVA_HOME, on the PATH or in the usual folders.
Install one (Temurin, or the package openjdk-$jdk_release-jdk) and set JAVA_HOME to its folder."
  export JAVA_HOME PATH="$JAVA_HOME/bin:$PATH"
}

# Runs Maven on the project in the working directory. Where none is installed, the wrapper downloads one.
maven() {
  local program=mvn
  command -v mvn >/dev/null || program=$root/mvnw
  "$program" --batch-mode --no-transfer-progress "$@"
}
