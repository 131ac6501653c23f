// The hosts of a run, and how each is reached.
#pragma once

#include "base/json.h"
#include "base/names.h"

enum { MOST_HOSTS = 100000, HOST_FILE_MAX_BYTES = 4 << 20 };

// NULL and 0 leave a setting to the user's ssh.
struct login {
    const char *user, *key, *password;
    text_list ssh_arguments;
};

struct host {
    const char *name; // as the user gave it, and unique; with its port if it had one
    const char *address;
    long port;
    bool is_local;
    struct login login;
};

typedef LIST(struct host) host_list;

// Names, separated by commas or spaces, each as [user@]name[:port] and with any ranges.
bool hosts_from_text(struct arena *arena, const char *text, struct login usual, host_list *hosts,
                     struct error *error);
// An Ansible inventory in INI or YAML, or a plain list.
bool hosts_from_file(struct arena *arena, const char *path, struct login usual, host_list *hosts,
                     struct error *error);
