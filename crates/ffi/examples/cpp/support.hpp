// What any C++ user of tickproof.h wants: errors as exceptions, owned handles, lists as vectors.
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "tickproof.h"

inline void check(TkpStatus status) {
    if (status != TKP_OK) throw std::runtime_error(tkp_last_error());
}

template <class T> using Owned = std::unique_ptr<T, TkpStatus (*)(T *)>;

// Calls a tkp_..._create function.
template <class T, class Create, class... Args>
Owned<T> own(Create create, TkpStatus (*destroy)(T *), Args... args) {
    T *handle = nullptr;
    check(create(args..., &handle));
    return Owned<T>(handle, destroy);
}

// Calls a tkp_..._init function.
template <class T> T defaults(TkpStatus (*init)(T *, size_t)) {
    T description;
    check(init(&description, sizeof description));
    return description;
}

// Calls a function that ends in (out, capacity, count). A game would keep the vector for next time.
template <class T, class List, class... Args> std::vector<T> listed(List list, Args... args) {
    size_t count = 0;
    check(list(args..., nullptr, 0, &count));
    std::vector<T> items(count);
    check(list(args..., items.data(), items.size(), &count));
    return items;
}
