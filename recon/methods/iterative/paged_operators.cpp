#include "recon/methods/iterative/paged_operators.h"

#include <algorithm>

#include "recon/methods/iterative/host_operators.h"
#include "recon/methods/iterative/transfers.h"

namespace feldspar {
namespace {

bool overlap(Values a, Values b) {
  return std::less{}(a.data(), b.data() + b.size()) && std::less{}(b.data(), a.data() + a.size());
}

/// A buffer of the device that grows as needed.
class Landing {
 public:
  explicit Landing(Operators& device) : device_(device) {}

  Values room(std::size_t count) {
    if (buffer_.values.size() < count) {
      buffer_ = {};
      buffer_ = device_.allocate(static_cast<std::int64_t>(count));
    }
    return buffer_.values.first(count);
  }

  Values upload(Values from, std::int64_t unit) {
    const Values to = room(from.size());
    device_.write(to, unit, each_unit(unit, [&](std::int64_t index, std::span<float> piece) {
                    std::ranges::copy(from.subspan(index * unit, unit), piece.begin());
                  }));
    return to;
  }

  void download(Values to, std::int64_t unit) {
    device_.reading(room(to.size()),
                    unit)(each_unit(unit, [&](std::int64_t index, std::span<float> piece) {
      std::ranges::copy(piece, &to[index * unit]);
    }));
  }

 private:
  Operators& device_;
  Buffer buffer_;
};

class PagedOperators final : public HostOperators {
 public:
  PagedOperators(Operators& device, int staged_views, Recorder& recorder)
      : HostOperators(recorder),
        device_(device),
        staged_views_(staged_views),
        voxels_(device),
        pixels_(device) {}

  Buffer allocate(std::int64_t count) override {
    const Buffer buffer = HostOperators::allocate(count);
    // A tile must not be written back to memory that has been freed.
    return {buffer.values, std::shared_ptr<void>(buffer.memory.get(), [this, buffer](void*) {
              if (overlap(buffer.values, lent_)) lent_ = {};
            })};
  }

  std::unique_ptr<Projector> projector(const SystemMatrix& system) override {
    return std::make_unique<Paged>(*this, system);
  }

 private:
  class Paged final : public Projector {
   public:
    Paged(PagedOperators& owner, const SystemMatrix& system)
        : owner_(owner), system_(system), number_(++owner.projectors_) {}

    void forward(Values volume, ViewRange views, Values out) override {
      const Values tile = owner_.lend(volume, system_.shape.x, false);
      in_parts(views, owner_.staged_views_, [&](ViewRange some) {
        const Values pixels = part_of(out, views, some);
        on_device().forward(tile, some, owner_.pixels_.room(pixels.size()));
        owner_.pixels_.download(pixels, system_.columns);
      });
    }

    void add_adjoint(Values projections, ViewRange views, Values volume) override {
      const Values tile = owner_.lend(volume, system_.shape.x, true);
      in_parts(views, owner_.staged_views_, [&](ViewRange some) {
        on_device().add_adjoint(
            owner_.pixels_.upload(part_of(projections, views, some), system_.columns), some, tile);
      });
    }

    void backproject(Values projections, ViewRange views, const VoxelUpdate& update,
                     Values volume) override {
      const Values tile = owner_.lend(volume, system_.shape.x, true, !update.from_zero);
      on_device().backproject(owner_.pixels_.upload(projections, system_.columns), views, update,
                              tile);
    }

    void apply_ray_lengths(Values projections, ViewRange views, RayLengths use) override {
      on_device().apply_ray_lengths(owner_.pixels_.upload(projections, system_.columns), views,
                                    use);
      owner_.pixels_.download(projections, system_.columns);
    }

   private:
    Values part_of(Values pixels, ViewRange views, ViewRange some) const {
      return pixels.subspan((some.first - views.first) * system_.view_pixels(),
                            some.count * system_.view_pixels());
    }

    /// Only one lives at a time, since each has buffers of its own.
    Projector& on_device() const {
      if (owner_.live_number_ != number_) {
        owner_.live_.reset();
        owner_.live_ = owner_.device_.projector(system_);
        owner_.live_number_ = number_;
      }
      return *owner_.live_;
    }

    PagedOperators& owner_;
    SystemMatrix system_;
    int number_;
  };

  Values lend(Values tile, std::int64_t row, bool to_change, bool with_values = true) {
    if (tile.data() != lent_.data() || tile.size() != lent_.size()) {
      will_change(lent_);
      if (with_values) voxels_.upload(tile, row);
      lent_ = tile;
      lent_row_ = row;
      changed_ = false;
    }
    changed_ |= to_change;
    return voxels_.room(tile.size());
  }

  void will_read(Values values) override {
    if (overlap(values, lent_) && std::exchange(changed_, false))
      voxels_.download(lent_, lent_row_);
  }

  void will_change(Values values) override {
    will_read(values);
    if (overlap(values, lent_)) lent_ = {};
  }

  /// A tile that is on the card is shown as it arrives, which saves a pass through memory.
  void use_up(Values values, std::int64_t unit, const PieceVisitor& visit) override {
    if (!changed_ || lent_.data() != values.data() || lent_.size() != values.size())
      return HostOperators::use_up(values, unit, visit);
    lent_ = {};
    device_.reading(voxels_.room(values.size()), unit)(visit);
  }

  Operators& device_;
  int staged_views_;
  Landing voxels_, pixels_;
  Values lent_;
  std::int64_t lent_row_ = 0;
  bool changed_ = false;
  int projectors_ = 0, live_number_ = 0;
  std::unique_ptr<Projector> live_;
};

}  // namespace

std::unique_ptr<Operators> paged_operators(Operators& device, int staged_views,
                                           Recorder& recorder) {
  return std::make_unique<PagedOperators>(device, staged_views, recorder);
}

}  // namespace feldspar
