#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace windrow::inline base {

/// Memory straight from the kernel or from the spare pages, and so aligned to a page. Up to 16 KiB is from
/// the heap.
class Pages {
  public:
    Pages() = default;
    Pages(Pages&& other) noexcept { *this = std::move(other); }
    Pages& operator=(Pages&& other) noexcept {
        std::swap(start_, other.start_);
        std::swap(size_, other.size_);
        std::swap(reserved_, other.reserved_);
        return *this;
    }
    ~Pages();

    /// Keeps the contents, which may move. Pages are not copied.
    void grow(size_t at_least);
    /// Takes the first `size` bytes' pages in one call rather than a fault each.
    void populate(size_t size) const;
    void* start() const { return start_; }
    size_t size() const { return size_; }

  private:
    void reserve(size_t size);

    char* start_ = nullptr;
    size_t size_ = 0;
    size_t reserved_ = 0;
};

/// While one lives, large arrays leave their pages to later ones, which then take no faults. The process
/// holds no more than it did at its peak.
class SparePages {
  public:
    SparePages();
    SparePages(const SparePages&) = delete;
    SparePages& operator=(const SparePages&) = delete;
    ~SparePages();
};

/// An array that takes memory only for what is used, also while it grows, and gives it all back when it
/// goes. That is what lets a rank keep to its budget. Elements never written may hold anything.
template <class T>
class HugeArray {
    static_assert(std::is_trivially_copyable_v<T>);

  public:
    T* data() const { return static_cast<T*>(pages_.start()); }
    T* begin() const { return data(); }
    T* end() const { return data() + size_; }
    T& operator[](size_t index) const { return data()[index]; }
    size_t size() const { return size_; }
    size_t size_bytes() const { return size_ * sizeof(T); }

    /// Makes room for `count` more elements and returns the first. Follow it with resize or extend.
    T* room_for(size_t count) {
        if ((size_ + count) * sizeof(T) > pages_.size()) [[unlikely]] {
            pages_.grow((size_ + count) * sizeof(T));
        }
        return end();
    }

    void resize(size_t size) {
        if (size > size_) room_for(size - size_);
        size_ = size;
    }

    /// Takes in elements that room_for made room for.
    void extend(size_t count) { size_ += count; }

    void populate() const { pages_.populate(size_bytes()); }

    void push_back(const T& value) {
        *room_for(1) = value;
        ++size_;
    }

  private:
    Pages pages_;
    size_t size_ = 0;
};

}  // namespace windrow::inline base
