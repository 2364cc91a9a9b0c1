// Which groups hold their alerts while the pasts of others are still being read.
#include "rules/group_rules.h"
#include "tests/unit/detectors/fixture.h"

namespace lagwatch {
namespace {

class OtherPastsTest : public GroupFixture {
 protected:
  OtherPastsTest() {
    described.name = memory.name = Name("billing-7d9f8");
    snapshot.look_back.state = LookBackState::kReading;
    BeAway(10min);
    memory.owners = {};
    life.joined_at = Ago(10min);
    Depart(0, Exit::kLeft, {10min});
  }

  bool Waits() const { return Examine(billing).findings.value().unproven; }
};

TEST_F(OtherPastsTest, OnePodsGroupWaitsToSeeWhetherItHasASuccessor) {
  EXPECT_TRUE(Waits());
  snapshot.look_back.state = LookBackState::kDone;
  EXPECT_FALSE(Waits());
}

TEST_F(OtherPastsTest, AGroupThatMustAlwaysRunDoesNotWait) {
  billing.expect = Expect::kAlways;
  EXPECT_FALSE(Waits());
}

TEST_F(OtherPastsTest, AGroupThatNeverHadAMemberDoesNotWait) {
  life.joined_at.reset();
  EXPECT_FALSE(Waits());
}

TEST_F(OtherPastsTest, AGroupOfSeveralHostsDoesNotWait) {
  Depart(1, Exit::kLeft, {10min});
  membership.departures.back().member.host = "/10.9.9.9";
  EXPECT_FALSE(Waits());
}

}  // namespace
}  // namespace lagwatch
